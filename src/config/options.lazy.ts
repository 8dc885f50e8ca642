/** The table of options and their parsers. A server that is given no options needs only their defaults. */
export { loadLines, loadModuleOption } from './directives.ts';
export { BadValue } from './kinds.ts';
export { ConfigError, linesOf } from './lines.ts';
export { findOption, OPTIONS } from './options.ts';
