import type { Engine, InfoFields } from '../../engine/engine.ts';
import type { InfoSections } from '../../engine/feature.ts';
import { humanBytes } from '../../util/numbers/human-bytes.ts';
import { FunctionRegistry } from './function-registry.ts';
import { ScriptCache } from './script-cache.ts';

// The feature's hooks need these two as well, without the commands.
export { FunctionRegistry, ScriptCache };

export const sections: InfoSections = {
  memory: memoryFields,
  stats: (engine) => ({ evicted_scripts: engine.service(ScriptCache).evictions }),
};

/** Only source text is counted. Lua's values are on V8's heap, where they cannot be told from the rest. */
function memoryFields(engine: Engine): InfoFields {
  const cache = engine.service(ScriptCache);
  const { libraries, functionCount } = engine.service(FunctionRegistry);
  const libraryBytes = [...libraries.values()].reduce((sum, { source }) => sum + source.length, 0);
  return {
    used_memory_lua: 0,
    used_memory_lua_human: humanBytes(0),
    used_memory_vm_eval: 0,
    used_memory_scripts_eval: cache.sourceBytes,
    number_of_cached_scripts: cache.size,
    number_of_functions: functionCount,
    number_of_libraries: libraries.size,
    used_memory_vm_functions: 0,
    used_memory_vm_total: 0,
    used_memory_vm_total_human: humanBytes(0),
    used_memory_functions: libraryBytes,
    used_memory_scripts: cache.sourceBytes + libraryBytes,
    used_memory_scripts_human: humanBytes(cache.sourceBytes + libraryBytes),
  };
}
