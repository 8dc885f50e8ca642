import { ServerClock } from '../features/controls/server-clock.ts';
import { checkInteger, checkOptions } from '../util/option-checks.ts';
import type { ServerOptions } from './options.ts';
import { EmbeddedServer } from './server.ts';

export async function startServer(options: ServerOptions = {}): Promise<EmbeddedServer> {
  checkOptions('startServer', options, ['port', 'config', 'seed', 'now', 'data']);
  if (options.seed !== undefined) checkInteger('seed', options.seed, Number.MIN_SAFE_INTEGER);
  return new EmbeddedServer(options, new ServerClock(options.now)).start();
}
