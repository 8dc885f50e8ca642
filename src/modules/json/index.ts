/** RedisJSON. Every server loads this manifest, and the rest only when a document is first used. */
import { lazyFamily } from '../../engine/command.ts';
import type { Module } from '../../engine/module.ts';
import { families, JsonDocument } from './module.lazy.ts';

const COMMANDS = `json.set json.mset json.merge json.get json.mget json.resp json.del json.forget json.clear json.type
  json.strlen json.arrlen json.objlen json.objkeys json.debug json.numincrby json.nummultby json.numpowby json.toggle
  json.strappend json.arrappend json.arrinsert json.arrpop json.arrtrim json.arrindex`;

export const json: Module = {
  listing: { name: 'ReJSON', version: 80800, usedBy: ['search'], options: ['handle-io-errors'] },
  files: ['rejson', 'librejson', 'redisjson'],
  families: [lazyFamily(COMMANDS, () => families)],
  categories: { json: 'json' },
  types: { 'ReJSON-RL': () => JsonDocument },
};
