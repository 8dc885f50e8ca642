import { both, members } from '../data.ts';
import { noise } from '../workload.ts';

/** Within about 50 km of 13.4° east, 52.5° north. */
const position = (n) => [(12.7 + noise(n) * 1.4).toFixed(6), (52.05 + noise(~n) * 0.9).toFixed(6)];
const places = (count) => [['GEOADD', 'places', ...members(count).flatMap((member, n) => [...position(n), member])]];
const on = (command, note) => both(command, places, { note });

export const workloads = [
  ...on((i) => ['GEOADD', 'places', ...position(i), `member:${i % 7}`]),
  ...on('GEODIST places member:1 member:2 km'),
  ...on('GEOHASH places member:1 member:2'),
  ...on('GEOPOS places member:1 member:2'),
  ...on('GEOSEARCH places FROMLONLAT 13.4 52.5 BYRADIUS 30 km ASC COUNT 10 WITHDIST', 'with COUNT'),
  ...on('GEOSEARCH places FROMLONLAT 13.4 52.5 BYBOX 40 40 km', 'in a box'),
  ...on('GEOSEARCHSTORE found places FROMMEMBER member:1 BYRADIUS 20 km'),
  ...on('GEORADIUS places 13.4 52.5 20 km WITHCOORD'),
  ...on('GEORADIUS_RO places 13.4 52.5 20 km ASC'),
  ...on('GEORADIUSBYMEMBER places member:1 20 km WITHDIST'),
  ...on('GEORADIUSBYMEMBER_RO places member:1 20 km'),
];
