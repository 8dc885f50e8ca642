// What the families of generated Lua have in common.

/** JavaScript cannot see the sign of a NaN, which C prints. */
function sameButForNanSign(a, b) {
  const text = (frame) => (frame.items ? frame.raw : frame.type + frame.text?.replace(/-nan/gi, 'nan'));
  return text(a) === text(b);
}

/** Each generator takes a Draw and gives a script. */
export function luaFamily(...generators) {
  return {
    solo: true,
    commands: generators.map((generate) => (draw) => ['EVAL', generate(draw), 0]),
    same: { EVAL: sameButForNanSign },
  };
}
