import { patternSnippet } from '../../support/lua-source.ts';
import { luaFamily, snippet } from '../lua.ts';

export default luaFamily(snippet(patternSnippet));
