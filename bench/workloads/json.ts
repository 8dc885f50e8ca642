import { BATCH, large, noise, small, times } from '../workload.ts';

const item = (i: number) => ({
  sku: `item-${i}`,
  qty: i % 7,
  price: Math.round(noise(i) * 1e4) / 100,
  ok: i % 2 === 0,
});
const order = (items: number) =>
  JSON.stringify({
    id: 1,
    name: 'Ada',
    paid: true,
    address: { city: 'Lisbon' },
    tags: ['a'],
    items: times(items, item),
  });

/** About 1 KB and 100 KB. */
const SMALL = order(20);
const LARGE = order(2000);
const EMBEDDING = JSON.stringify(times(768, noise));

/** An edit at a path has the same budget in both documents. `largeBudget` is for what visits all the items. */
function both(command: string | ((text: string) => string), budget: number, largeBudget = budget, options = {}) {
  const words = (text: string) => (typeof command === 'string' ? command : command(text));
  const given = (text: string) => () => [`JSON.SET doc $ ${text}`];
  return [
    small(words(SMALL), { given: given(SMALL), budget, ...options }),
    large(words(LARGE), { given: given(LARGE), budget: largeBudget, ...options }),
  ];
}

const resetTags = { before: (i: number) => (i === 0 ? ['JSON.SET doc $.tags []'] : []) };
const addMember = { before: ['JSON.SET doc $.address.m# [1,2]'] };

export const workloads = [
  ...both((text) => `JSON.SET doc $ ${text}`, 30, 3000),
  ...both('JSON.SET doc $.address.city "Porto"', 4, 4, { note: 'at a path' }),
  large(`JSON.SET doc $ ${EMBEDDING}`, { note: 'of 768 floats', budget: 600 }),
  ...both((text) => `JSON.MSET doc $ ${text} other $ ${text}`, 60, 6000),
  ...both('JSON.MERGE doc $ {"address":{"zip":#,"old":null}}', 6),
  ...both('JSON.GET doc', 15, 1500),
  ...both('JSON.GET doc $.items[?(@.price>50)].sku', 20, 2000, { note: 'with a filter' }),
  ...both('JSON.GET doc $.items[?(@.sku=~"-1.$")].qty', 60, 2000, { note: 'with a regular expression' }),
  ...both('JSON.GET doc $..qty', 20, 2000, { note: 'with a descent' }),
  ...both('JSON.MGET doc doc doc $.name', 5),
  ...both('JSON.RESP doc', 40, 4000),
  ...both('JSON.DEL doc $.address.m#', 4, 4, addMember),
  ...both('JSON.FORGET doc $.address.m#', 4, 4, addMember),
  ...both('JSON.CLEAR doc $.address.m#', 4, 4, addMember),
  ...both('JSON.TYPE doc $.items[7].price', 3),
  ...both('JSON.STRLEN doc $.name', 3),
  ...both('JSON.ARRLEN doc $.items', 3),
  ...both('JSON.OBJLEN doc $.address', 3),
  ...both('JSON.OBJKEYS doc $', 4),
  ...both('JSON.DEBUG MEMORY doc', 5, 300),
  ...both('JSON.NUMINCRBY doc $.items[7].qty 1', 3),
  ...both('JSON.NUMMULTBY doc $.items[7].qty -1', 3),
  ...both('JSON.NUMPOWBY doc $.items[8].qty 1', 3),
  ...both('JSON.TOGGLE doc $.paid', 3),
  ...both('JSON.STRAPPEND doc $.name "x"', 4, 4, { before: ['JSON.SET doc $.name "Ada"'] }),
  ...both('JSON.ARRAPPEND doc $.tags "new"', 4, 4, resetTags),
  ...both('JSON.ARRINSERT doc $.tags 0 "new"', 5, 5, resetTags),
  ...both('JSON.ARRPOP doc $.items', 4, 4, { before: [`JSON.ARRAPPEND doc $.items ${JSON.stringify(item(BATCH))}`] }),
  ...both('JSON.ARRTRIM doc $.items 0 -2', 4, 4, { before: ['JSON.ARRAPPEND doc $.items #'] }),
  ...both(`JSON.ARRINDEX doc $.items ${JSON.stringify(item(-1))}`, 8, 400),
];
