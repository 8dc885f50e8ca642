/** Scripting: EVAL and functions, on the Lua of `lua/`. No Lua state exists until the first script needs one. */
import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { FunctionLibraries } from '../../engine/ports/function-libraries.ts';
import { functionFamilies } from './functions.lazy.ts';
import { FunctionRegistry, ScriptCache, sections } from './info.lazy.ts';
import { families } from './scripting.lazy.ts';

const COMMANDS = `
  eval eval_ro evalsha evalsha_ro fcall fcall_ro script|debug script|exists script|flush script|kill script|load`;
const FUNCTION = `
  function|delete function|dump function|flush function|kill function|list function|load function|restore
  function|stats`;

export const scripting: Feature = {
  families: [lazyFamily(COMMANDS, () => families), lazyFamily(FUNCTION, () => functionFamilies)],
  get info() {
    return sections;
  },
  attach(engine) {
    engine.service(FunctionLibraries).compiler = {
      load: (source) => engine.service(FunctionRegistry).load(source),
      clear: () => engine.service(FunctionRegistry).clear(),
    };
  },
  reset: (engine) => engine.service(ScriptCache).clear(),
  checkpoint(engine) {
    const sources = engine.service(ScriptCache).sources();
    return (later) => later.service(ScriptCache).replaceAll(sources);
  },
};
