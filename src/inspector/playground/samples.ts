/** The commands that give the playground something to look at. */
import type { Argument } from '../../embedded/client.ts';

type Command = readonly [name: string, ...args: Argument[]];

/** The key that the page opens on. */
export const GREETING = 'greeting';

const HOUR = 3_600_000;
const ORDER = { id: 1001, customer: 'ada', paid: true, items: [{ name: 'teapot', price: 24.5, quantity: 1 }] };

const temperatures = Array.from({ length: 48 }, (_, hour): Command => {
  const degrees = 14 + 6 * Math.sin((hour / 24) * 2 * Math.PI);
  return ['TS.ADD', 'sensor:temperature', Date.now() - (48 - hour) * HOUR, degrees.toFixed(1)];
});

export const SAMPLES: readonly Command[] = [
  ['SET', GREETING, 'Hello! Pick a lesson on the right, or open the Console and type any command.'],
  ['HSET', 'user:1', 'name', 'Ada', 'city', 'London', 'visits', 42],
  ['HSET', 'user:2', 'name', 'Grace', 'city', 'New York', 'visits', 7],
  ['SADD', 'primes', 2, 3, 5, 7, 11, 13],
  ['RPUSH', 'jobs', 'resize:17', 'email:4', 'invoice:1001'],
  ['JSON.SET', 'order:1001', '$', JSON.stringify(ORDER)],
  ...temperatures,
];
