/** Scripting: EVAL and functions, on the Lua of `lua/`. No Lua state exists until the first script needs one. */
import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { FunctionLibraries } from '../../engine/ports/function-libraries.ts';
import * as functionCommands from './commands/function.ts';
import * as run from './commands/run.ts';
import * as scriptCommands from './commands/script.ts';
import { FunctionRegistry } from './function-registry.ts';
import { scriptingInfo } from './info.ts';
import { Runner } from './runner.ts';
import { ScriptCache } from './script-cache.ts';

export const scripting: Feature = {
  families: [family('scripting', run, scriptCommands, functionCommands)],
  attach(engine) {
    engine.service(FunctionLibraries).compiler = {
      load: (source) => engine.service(FunctionRegistry).load(source),
      clear: () => engine.service(FunctionRegistry).clear(),
    };
    engine.serverReset.on(() => {
      engine.service(ScriptCache).clear();
      engine.service(Runner).random.reset();
    });
    engine.describing.on((section, add) => add(scriptingInfo(engine, section)));
  },
};
