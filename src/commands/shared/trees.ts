/** Nodes of a reply `Tree` for the RESP types that have no plain JavaScript form. */
import type { Reply, Tree } from '../../protocol/reply.ts';

export function setOf(items: readonly Tree[]): Tree {
  return (reply) => {
    reply.set(items.length);
    for (const item of items) reply.tree(item);
  };
}

export function statusSet(names: readonly string[]): Tree {
  return setOf(names.map((name) => (reply: Reply) => reply.status(name)));
}

export function double(value: number): Tree {
  return (reply) => reply.double(value);
}
