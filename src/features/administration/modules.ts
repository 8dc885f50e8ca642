/** A Redis module is native code, which cannot run here. These answer as a Redis does that fails to load one. */
import type { Call } from '../../engine/call.ts';
import { type FlagName, subcommand } from '../../engine/command.ts';
import { ReplyError } from '../../util/reply-error.ts';

const FLAGS: readonly FlagName[] = ['admin', 'noscript', 'no_async_loading', 'protected'];

export const list = subcommand({
  syntax: 'MODULE LIST',
  summary: 'Lists the loaded modules, of which there are never any.',
  since: '4.0.0',
  arity: 2,
  flags: ['admin', 'noscript'],
  tips: ['nondeterministic_output_order'],
  run({ reply }) {
    reply.array(0);
  },
});

export const load = subcommand({
  syntax: 'MODULE LOAD path [arg [arg ...]]',
  summary: 'Is refused: resplica cannot load modules.',
  since: '4.0.0',
  arity: -3,
  flags: FLAGS,
  run: refuseToLoad,
});

export const loadex = subcommand({
  syntax: 'MODULE LOADEX path [CONFIG name value [CONFIG name value ...]] [ARGS args [args ...]]',
  summary: 'Is refused: resplica cannot load modules.',
  since: '7.0.0',
  arity: -3,
  flags: FLAGS,
  run: refuseToLoad,
});

export const unload = subcommand({
  syntax: 'MODULE UNLOAD name',
  summary: 'Is refused: no module is ever loaded.',
  since: '4.0.0',
  arity: 3,
  flags: FLAGS,
  run() {
    throw new ReplyError('ERR Error unloading module: no such module with that name');
  },
});

function refuseToLoad({ engine }: Call): never {
  engine.log.warning('A module was not loaded: modules are native code, which resplica cannot run.');
  throw new ReplyError('ERR Error loading the extension. Please check the server logs.');
}
