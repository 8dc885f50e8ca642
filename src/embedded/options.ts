import type { Directives, OptionName } from '../config/config.ts';
import type { Emulation } from '../config/sections/emulation.ts';
import type { Data } from '../features/controls/data.ts';
import type { FurtherDirective } from './further-directives.ts';

type DirectiveName = OptionName | FurtherDirective | 'include' | 'user' | 'rename-command' | 'loadmodule';

/** redis.conf directives, with names that the compiler checks. */
export type ServerConfig = { readonly [Name in DirectiveName]?: Directives[string] };

export interface ServerOptions {
  /** A free one by default. */
  readonly port?: number;
  /** redis.conf directives, such as `{ maxmemory: '10mb' }`. */
  readonly config?: ServerConfig;
  /** The server to stand in for. It overrides the directive of that name. */
  readonly emulate?: Emulation;
  /** Makes every random choice and every hash-table order repeat. */
  readonly seed?: number;
  /** The time at which the server's clock starts. */
  readonly now?: Date | number;
  /** The keys that the server starts with, and that `reset` returns to, as `setData` takes them. */
  readonly data?: Data;
  /** Runs the server in a worker thread, where it goes on serving while the test's thread is blocked. */
  readonly thread?: boolean;
  /** Serves the inspector's page at `uiUrl`, on a free port or on this one. */
  readonly ui?: boolean | number;
}

/** @internal `config`, with the options that are directives too. */
export function directivesOf({ config, port, emulate }: ServerOptions): Directives {
  return { ...config, ...(port !== undefined && { port }), ...(emulate !== undefined && { emulate }) };
}
