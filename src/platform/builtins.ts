/** Node's modules that most servers never need. Each takes milliseconds to load, so none is loaded before its first use. */
import { createRequire } from 'node:module';

interface Builtins {
  'node:child_process': typeof import('node:child_process');
  'node:crypto': typeof import('node:crypto');
  'node:http': typeof import('node:http');
  'node:os': typeof import('node:os');
  'node:readline': typeof import('node:readline');
  'node:stream/consumers': typeof import('node:stream/consumers');
  'node:timers/promises': typeof import('node:timers/promises');
  'node:tls': typeof import('node:tls');
  'node:tty': typeof import('node:tty');
  'node:v8': typeof import('node:v8');
  'node:vm': typeof import('node:vm');
  'node:worker_threads': typeof import('node:worker_threads');
}

const load = createRequire(process.execPath);
/** Asking Node again takes half a microsecond, which a digest of a few bytes would feel. */
const loaded: Partial<Builtins> = {};

export function loadBuiltin<Name extends keyof Builtins>(name: Name): Builtins[Name] {
  loaded[name] ??= load(name);
  return loaded[name] as Builtins[Name];
}
