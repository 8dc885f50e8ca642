/** MODULE. The modules here are built in. Any other is native code, and is refused as by a Redis that fails to load it. */

import type { Call } from '../../engine/call.ts';
import { type FlagName, subcommand } from '../../engine/command.ts';
import { moduleList } from '../../engine/module.ts';
import { ReplyError } from '../../util/reply-error.ts';

const FLAGS: readonly FlagName[] = ['admin', 'noscript', 'no_async_loading', 'protected'];

export const list = subcommand({
  syntax: 'MODULE LIST',
  summary: 'Lists the built-in modules.',
  since: '4.0.0',
  arity: 2,
  flags: ['admin', 'noscript'],
  tips: ['nondeterministic_output_order'],
  run({ engine, reply }) {
    reply.tree(moduleList(engine));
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
  summary: 'Is refused: a built-in module cannot be unloaded.',
  since: '4.0.0',
  arity: 3,
  flags: FLAGS,
  run({ engine }, args) {
    const name = args.next().toString();
    const reason = engine.modules.some(({ listing }) => listing?.name === name)
      ? "the module exports one or more module-side data types, can't unload"
      : 'no such module with that name';
    throw new ReplyError(`ERR Error unloading module: ${reason}`);
  },
});

function refuseToLoad({ engine }: Call): never {
  engine.log.warning('A module was not loaded: modules are native code, which resplica cannot run.');
  throw new ReplyError('ERR Error loading the extension. Please check the server logs.');
}
