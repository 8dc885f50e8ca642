/** A comment, a quoted string, a word or a sign: near enough to Lua's tokens for counting them. */
const TOKEN = /--.*|"[^"\n]*"|'[^'\n]*'|\w+|\S/g;

const CHUNK_BYTES = 4000;
const TOKEN_BYTES = 80;

/** About what the source takes on the JavaScript heap as a syntax tree or as code. */
export function compiledBytes(source: string): number {
  let tokens = 0;
  while (TOKEN.test(source)) tokens++;
  return CHUNK_BYTES + 2 * source.length + tokens * TOKEN_BYTES;
}
