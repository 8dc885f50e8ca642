import { testServer } from '../../support/server.ts';

export const floats = (...values) => Buffer.from(new Float32Array(values).buffer);

export const SHOP = [
  ['FT.CREATE', ...'shop PREFIX 1 p: SCHEMA title TEXT WEIGHT 2 body TEXT tags TAG price NUMERIC SORTABLE'.split(' ')],
  [
    'HSET',
    'p:1',
    'title',
    'Running shoes',
    'body',
    'Light shoes for the road',
    'tags',
    'sport, Outdoor',
    'price',
    89.5,
  ],
  ['HSET', 'p:2', 'title', 'Garden lamp', 'body', 'It runs on the sun', 'tags', 'outdoor', 'price', 20],
  ['HSET', 'p:3', 'title', 'Desk lamp', 'body', 'A lamp with a long arm', 'tags', 'home office', 'price', 35],
  ['HSET', 'p:4', 'title', 'Shoe rack', 'body', 'Holds ten pairs', 'price', 20],
];

/** `run` takes words between spaces. `keys` gives the keys that a query finds in the index `shop`, sorted. */
export function helpersFor(server) {
  const run = (line, ...more) => server.call(...line.split(' '), ...more);
  const ranked = async (query, ...options) =>
    (await server.call('FT.SEARCH', 'shop', query, 'NOCONTENT', 'LIMIT', 0, 100_000, ...options)).slice(1);
  const keys = async (query, ...options) => (await ranked(query, ...options)).sort();
  const info = async (field) => {
    const reply = await run('FT.INFO shop');
    return reply[reply.indexOf(field) + 1];
  };
  return { server, run, ranked, keys, info };
}

export async function withData(commands = SHOP, options?) {
  const server = await testServer(options);
  for (const command of commands) await server.call(...(typeof command === 'string' ? command.split(' ') : command));
  return helpersFor(server);
}

/** `'1 3'` is the keys p:1 and p:3. */
export const products = (numbers) => numbers.split(' ').flatMap((number) => (number ? [`p:${number}`] : []));
