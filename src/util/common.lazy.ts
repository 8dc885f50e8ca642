/** The helpers that a server can start and answer PING without. */
export { splitWords } from './bytes/split-words.ts';
export { globMatches } from './glob.ts';
export { doubleBytes, parseDouble } from './numbers/double.ts';
