import { onTestFinished } from 'vitest';
import { Config } from '../../src/config/config.ts';
import { EmbeddedClient } from '../../src/embedded/client.ts';
import { Server } from '../../src/server.ts';
import { Clock } from '../../src/util/clock.ts';
import { Random } from '../../src/util/random.ts';

export const START = 2_000_000_000_000;

/** A seeded server whose clock stands at START, with the commands that it propagates and the events that it announces. */
export async function observedServer(directives = {}, commandLine?) {
  const clock = new Clock();
  clock.freeze();
  clock.set(START);
  const server = new Server(new Config({ port: 0, ...directives }, commandLine), { clock, random: new Random(1) });
  await server.start();
  onTestFinished(() => server.stop());
  const { engine } = server;
  const client = new EmbeddedClient(engine);
  const log = [];
  const events = [];
  engine.propagation.toAof.on((_, argv) => log.push(argv.join(' ')));
  engine.store.keyspaceEvent.on((_, key, { name, fields = [] }) => events.push([name, key, ...fields].join(' ')));
  return {
    engine,
    log,
    events,
    /** Runs a command given as words between spaces. */
    run: (line) => client.call(line.split(' '), 'text'),
    advance: (milliseconds) => clock.set(clock.now() + milliseconds),
  };
}
