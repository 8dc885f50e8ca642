/** What the commands share: how they are declared, and how they find an index, on this server and on the other shards. */
import { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { type CommandSpec, command, type Declaration } from '../../../engine/command.ts';
import type { Engine } from '../../../engine/engine.ts';
import { KeyPatterns } from '../../../engine/ports/key-patterns.ts';
import { Shards } from '../../../engine/ports/shards.ts';
import type { Tree } from '../../../protocol/reply.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { ReplyError, wrongArity } from '../../../util/reply-error.ts';
import { missingIndex } from '../errors.ts';
import { Catalog } from '../indexes/catalog.ts';
import type { SearchIndex } from '../indexes/search-index.ts';
import type { Schema } from '../schema/schema.ts';

const NO_PERMISSION = new ReplyError('NOPERM User does not have the required permissions to query the index');
const MISMATCH = new ReplyError('Index mismatch: Shard index is different than queried index');
/** Stands for any ending of a key. */
const ANY_ENDING = '\0\xff any key \xfe\x01';

interface Spec extends Omit<CommandSpec, 'arity' | 'categories'> {
  /** The fewest and the most words. Redis declares no arity for these commands, and checks it when they run. */
  readonly words: readonly [min: number, max?: number];
  /** Beside `search`. */
  readonly categories?: readonly string[];
}

export function ft({ words: [min, max = Infinity], categories = [], run, ...spec }: Spec): Declaration {
  return command({
    ...spec,
    arity: -1,
    isUpperCase: true,
    categories: [...categories, 'search'],
    run(call, args) {
      if (call.argv.length < min || call.argv.length > max) throw wrongArity(call.command.shownName);
      return run(call, args);
    },
  });
}

export const status =
  (text: string): Tree =>
  (reply) =>
    reply.status(text);

/** An index shows the keys under its prefixes, so a user needs the right to all of those. */
export function requireRight(call: Call, { prefixes }: Schema, right: 'read' | 'write'): void {
  const { allows } = call.engine.service(KeyPatterns);
  for (const prefix of prefixes) {
    if (!allows(call, Slice.from(prefix), right) || !allows(call, Slice.from(prefix + ANY_ENDING), right))
      throw NO_PERMISSION;
  }
}

export function findIndex(call: Call, engine: Engine, name: string): SearchIndex {
  const catalog = engine.service(Catalog);
  const index = catalog.find(name);
  if (index === undefined || catalog.dropIfIdle(index)) throw missingIndex(call, name);
  if (engine === call.engine) requireRight(call, index.schema, 'read');
  index.uses++;
  if (index.schema.idleLimitMs !== undefined) index.lastUsedAt = engine.clock.now();
  return index;
}

/** The index on every shard, this server's first, each up to date with its keys. */
export function openShards(call: Call, args: Args): SearchIndex[] {
  const name = args.next().toString();
  const open = (engine: Engine): SearchIndex => {
    const index = findIndex(call, engine, name);
    engine.service(Catalog).indexer.catchUp(index);
    return index;
  };
  const shards = [open(call.engine)];
  for (const engine of call.engine.service(Shards).others()) {
    const index = onOtherShard(engine, () => open(engine));
    if (signatureOf(index.schema) !== signatureOf(shards[0].schema)) throw MISMATCH;
    shards.push(index);
  }
  return shards;
}

/**
 * Runs a change of definitions here and then on each other shard, with the command's words anew. Each server propagates
 * its own, so a replica or an AOF passes nothing on. This server's result is the first.
 */
export function onEveryShard<T>(call: Call, change: (engine: Engine, args: Args) => T): T[] {
  const others = call.caller.isReplaying ? [] : call.engine.service(Shards).others();
  call.propagateNothing();
  const run = (engine: Engine): T => change(engine, new Args(call.argv, 1));
  return [run(call.engine), ...others.map((engine) => onOtherShard(engine, () => run(engine)))];
}

function onOtherShard<T>(engine: Engine, work: () => T): T {
  try {
    return engine.dispatcher.asUnit(work);
  } finally {
    if (engine.propagation.isActive) engine.output.schedule();
  }
}

function signatureOf({ keyType, prefixes, fields }: Schema): string {
  return JSON.stringify([keyType, prefixes, fields.map(({ name, type, vector }) => [name, type, vector?.dimension])]);
}
