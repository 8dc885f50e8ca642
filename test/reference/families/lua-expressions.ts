import { damagedSource, expressionSnippet, program } from '../../support/lua-source.ts';
import { luaFamily, snippet } from '../lua.ts';

export default luaFamily(
  (draw) => ['EVAL', program(draw), 0],
  ...Array(6).fill(snippet(expressionSnippet)),
  ...Array(3).fill((draw) => ['EVAL', 'return (select(2, loadstring(ARGV[1])))', 0, damagedSource(draw)]),
);
