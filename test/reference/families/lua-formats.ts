import { formatProgram } from '../../support/lua-source.ts';
import { luaFamily } from '../lua.ts';

export default luaFamily(formatProgram);
