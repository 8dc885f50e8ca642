import { damagedSource, literal, program } from '../../support/lua-source.ts';
import { luaFamily } from '../lua.ts';

export default luaFamily(program, program, (draw) => `return (select(2, loadstring(${literal(damagedSource(draw))})))`);
