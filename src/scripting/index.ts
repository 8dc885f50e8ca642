/** Scripting: EVAL and functions, on the Lua of `lua/`. No Lua state exists until the first script needs one. */
import { family } from '../engine/command.ts';
import type { Engine, InfoFields } from '../engine/engine.ts';
import type { Feature } from '../engine/feature.ts';
import { FunctionLibraries } from '../engine/function-libraries.ts';
import * as functionCommands from './commands/function.ts';
import * as run from './commands/run.ts';
import * as scriptCommands from './commands/script.ts';
import { FunctionRegistry } from './function-registry.ts';
import { Runner } from './runner.ts';
import { ScriptCache } from './script-cache.ts';

export const scripting: Feature = {
  families: [family('scripting', run, scriptCommands, functionCommands)],
  attach(engine) {
    engine.service(FunctionLibraries).compiler = engine.service(FunctionRegistry);
    engine.serverReset.on(() => {
      engine.service(ScriptCache).clear();
      engine.service(Runner).random.reset();
    });
    engine.describing.on((section, add) => {
      if (section === 'memory') add(memoryFields(engine));
      if (section === 'stats') add({ evicted_scripts: engine.service(ScriptCache).evictions });
    });
  },
};

/** Only source text is counted. Lua's values are on V8's heap, where they cannot be told from the rest. */
function memoryFields(engine: Engine): InfoFields {
  const cache = engine.service(ScriptCache);
  const { libraries, functionCount } = engine.service(FunctionRegistry);
  const libraryBytes = [...libraries.values()].reduce((sum, { source }) => sum + source.length, 0);
  return {
    used_memory_lua: 0,
    used_memory_vm_eval: 0,
    used_memory_scripts_eval: cache.sourceBytes,
    number_of_cached_scripts: cache.size,
    number_of_functions: functionCount,
    number_of_libraries: libraries.size,
    used_memory_vm_functions: 0,
    used_memory_vm_total: 0,
    used_memory_functions: libraryBytes,
    used_memory_scripts: cache.sourceBytes + libraryBytes,
  };
}
