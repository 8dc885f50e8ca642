/** The table of options and their parsers. A server that is given no options needs only their defaults. */
export { BadValue, refuse, wordsOf } from './kinds.ts';
export { ConfigError, hiddenFaultIn, includedFiles, linesOf, NON_BREAKING_SPACE, readLines } from './lines.ts';
export { findOption, OPTIONS } from './options.ts';
export { makeDirectory, quoteIfNeeded } from './special-kinds.ts';
