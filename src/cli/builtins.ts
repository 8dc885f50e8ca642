/** Node's modules that only some programs need. The server starts sooner for not loading them. */
import { createRequire } from 'node:module';

interface Builtins {
  'node:child_process': typeof import('node:child_process');
  'node:readline': typeof import('node:readline');
  'node:stream/consumers': typeof import('node:stream/consumers');
  'node:tty': typeof import('node:tty');
}

export function loadBuiltin<Name extends keyof Builtins>(name: Name): Builtins[Name] {
  return createRequire(process.execPath)(name);
}
