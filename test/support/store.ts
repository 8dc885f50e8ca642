import { Config } from '../../src/config/config.ts';
import { Server } from '../../src/server.ts';
import { Store } from '../../src/store/store.ts';
import { Clock } from '../../src/util/clock.ts';
import { Random } from '../../src/util/random.ts';

const MODULE_TYPES = new Server(new Config()).engine.store.moduleTypes;

/** A seeded store on a frozen clock. It serves as the `Resources` of a value under test. */
export function testStore(directives = {}, seed = 1) {
  const clock = new Clock();
  clock.freeze();
  clock.set(Date.UTC(2030, 0, 1));
  const store = new Store(new Config(directives), clock, new Random(seed), MODULE_TYPES);
  const advance = (milliseconds) => {
    clock.set(clock.now() + milliseconds);
    store.releaseTime();
    store.usage.setTime(clock.now());
  };
  return Object.assign(store, { advance });
}

/** The arena's live bytes, once all deferred freeing is done. */
export function liveBytes({ arena }) {
  while (arena.reclaim());
  return arena.usedBytes;
}
