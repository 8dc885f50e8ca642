/** What a server needs once it holds data. */

export { Arena, NONE } from '../structures/arena.ts';
export { Keyspace } from './keyspace.ts';
export { StoredKey } from './stored-key.ts';
