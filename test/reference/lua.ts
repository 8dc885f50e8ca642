// What the families of generated Lua have in common.
import { SNIPPET_RUNNER } from '../support/lua-source.ts';

/** JavaScript cannot see the sign of a NaN, which C prints. */
function withoutNanSign({ type, text, items }) {
  return type + (items ? `[${items.map(withoutNanSign)}]` : text?.replace(/-(nan)/gi, '$1'));
}

/** The command for a generator of snippets. */
export function snippet(generate) {
  return (draw) => ['EVAL', SNIPPET_RUNNER, 0, generate(draw)];
}

export function luaFamily(...commands) {
  return { solo: true, commands, same: { EVAL: (a, b) => withoutNanSign(a) === withoutNanSign(b) } };
}
