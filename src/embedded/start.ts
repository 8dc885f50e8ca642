import { ServerClock } from '../features/controls/server-clock.ts';
import { checkInteger, checkOptions } from '../util/option-checks.ts';
import type { ServerControls } from './api.ts';
import type { ServerOptions } from './options.ts';
import { EmbeddedServer } from './server.ts';
import { startThread } from './thread/thread.lazy.ts';

/** @internal */
export function startServer(options?: ServerOptions & { readonly thread?: false }): Promise<EmbeddedServer>;
export function startServer(options?: ServerOptions): Promise<ServerControls>;
export async function startServer(options: ServerOptions = {}): Promise<ServerControls> {
  checkOptions('startServer', options, ['port', 'config', 'emulate', 'seed', 'now', 'data', 'thread', 'ui']);
  const { thread = false, seed, now, ui = false } = options;
  if (typeof ui !== 'boolean') checkInteger('ui', ui, 0);
  if (typeof thread !== 'boolean') throw new TypeError(`thread must be true or false, not ${String(thread)}`);
  if (seed !== undefined) checkInteger('seed', seed, Number.MIN_SAFE_INTEGER);
  return thread ? startThread(options) : new EmbeddedServer(options, new ServerClock(now)).start();
}
