const UNIT = '(m|km|KM|km|ft|mi)';
const ORDER = '[ASC|DESC] [COUNT {int} [ANY]]';
const DETAILS = '[WITHCOORD] [WITHDIST] [WITHHASH]';
const PLACE = `(FROMMEMBER {member} | FROMLONLAT {longitude} {latitude}) (BYRADIUS {length} | BYBOX {length} {length}) ${UNIT}`;

/** Mostly in a few clusters, so that searches find something; sometimes anywhere, at an edge, or off the map. */
const coordinate = (clusters, max) => (draw) => {
  if (draw.chance(0.08)) return draw.pick([max, -max, 0, 181, 'inf', 'x']);
  const jitter = draw.random.fraction() - 0.5;
  return draw.chance(0.2) ? jitter * 2 * max : draw.pick(clusters) + jitter * draw.pick([0.001, 1, 1]);
};

export default {
  pools: {
    longitude: coordinate([13, 13, 0, 179.5, -179.5], 180),
    latitude: coordinate([38, 38, 0, 70, -84], 85.05112878),
    length: (draw) =>
      draw.chance(0.1) ? draw.from('float') : draw.random.fraction() * draw.pick([1, 200, 5000, 50000, 50000]),
  },
  configs: [{ 'zset-max-listpack-entries': '0' }, { 'zset-max-listpack-entries': '3' }],
  commands: [
    'GEOADD {key} ({longitude} {latitude} {member})...',
    'GEOADD {key} ({longitude} {latitude} {member})...',
    'GEOADD {key} (NX|XX|CH)... ({longitude} {latitude} {member})...',
    '(GEOPOS|GEOHASH) {key} [{member}...]',
    `GEODIST {key} {member} {member} [${UNIT}]`,
    `GEOSEARCH {key} ${PLACE} ${ORDER} ${DETAILS}`,
    `GEOSEARCH {key} ${PLACE} ${DETAILS}`,
    `GEOSEARCH {key} (FROMMEMBER {member} | FROMLONLAT 1 2 | BYRADIUS 1 m | BYBOX 1 2 m | ANY | STOREDIST | ASC ASC)... ASC`,
    `GEOSEARCHSTORE {key} {key} ${PLACE} ${ORDER} [STOREDIST] [[WITHDIST]]`,
    `(GEORADIUS|GEORADIUS_RO) {key} {longitude} {latitude} {length} ${UNIT} ${ORDER} (${DETAILS} | [(STORE|STOREDIST) {key}])`,
    `(GEORADIUSBYMEMBER|GEORADIUSBYMEMBER_RO) {key} {member} {length} ${UNIT} ${ORDER} [${DETAILS}] [(STORE|STOREDIST) {key}]`,
    '(ZADD {key} {float} {member} | ZRANGE {key} 0 -1 WITHSCORES)',
  ],
};
