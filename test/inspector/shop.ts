export const spread = (count, make) => Array.from({ length: count }, (_, i) => make(i)).flat();

const START = Date.UTC(2030, 0, 31, 12);

/** A small shop, with a key of every type. */
const SHOP = [
  [
    'SET',
    'cache:home',
    '{"title":"Spring sale","featured":[101,204,318],"banner":{"on":true,"discount":0.15}}',
    'EX',
    900,
  ],
  ['SET', 'cache:thumbnail', Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'), 'EX', 7200],
  ['HSET', 'user:1', 'name', 'Zoë', 'email', 'zoe@example.com', 'visits', 42, 'plan', 'pro'],
  ['HSET', 'user:2', 'name', 'Kenji', 'visits', 7],
  ['HSET', 'stock', ...spread(772, (i) => [`sku:${i}`, i % 50])],
  ['RPUSH', 'queue:emails', ...spread(9000, (i) => `welcome:${i}`)],
  ['SADD', 'tags', 'new', 'sale', 'eco'],
  ['SADD', 'online', 3, 17, 256, 1024],
  ['ZADD', 'leaderboard', ...spread(640, (i) => [(i * 7919) % 10_007, `player:${i}`])],
  ...spread(5, (i) => [['XADD', 'orders', `${START + i * 1500}-0`, 'item', `sku:${i * 3}`, 'quantity', i + 1]]),
  ['XGROUP', 'CREATE', 'orders', 'packing', 0],
  ['XREADGROUP', 'GROUP', 'packing', 'worker-1', 'COUNT', 2, 'STREAMS', 'orders', '>'],
  ['PFADD', 'visitors', ...spread(20_000, (i) => `v${i}`)],
  [
    'JSON.SET',
    'product:101',
    '$',
    '{"name":"Kettle","price":24.5,"inStock":true,"tags":["kitchen","steel"],"size":{"w":21,"h":25}}',
  ],
  ['TS.CREATE', 'temperature', 'LABELS', 'room', 'kitchen'],
  [
    'TS.MADD',
    ...spread(300, (i) => [
      'temperature',
      START + i * 60_000,
      (20 + 3 * Math.sin(i / 25) + Math.sin(i) / 4).toFixed(2),
    ]),
  ],
  ['VADD', 'embeddings', 'VALUES', 3, 1, 0.5, 0, 'kettle', 'SETATTR', '{"price":24.5}'],
  ['ARSET', 'seats', 1000, 'taken', 'held'],
  ['BF.ADD', 'sketch:bloom', 'a'],
  ['CF.ADD', 'sketch:cuckoo', 'a'],
  ['CMS.INITBYDIM', 'sketch:counts', 200, 4],
  ['TOPK.RESERVE', 'sketch:top', 3],
  ['TOPK.INCRBY', 'sketch:top', 'kettle', 90, 'toaster', 41, 'mug', 12],
  ['TDIGEST.CREATE', 'sketch:latency'],
  ['TDIGEST.ADD', 'sketch:latency', ...spread(200, (i) => 5 + i ** 2 / 300)],
  ['FT.SUGADD', 'suggestions', 'kettle', 2],
];

export async function stock(server) {
  for (const words of SHOP) await server.call(...words);
}
