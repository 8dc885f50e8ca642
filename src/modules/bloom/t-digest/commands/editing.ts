import { type Args, integerOf } from '../../../../engine/args.ts';
import type { Call } from '../../../../engine/call.ts';
import { command } from '../../../../engine/command.ts';
import { countedKeys, keyAt } from '../../../../engine/key-specs.ts';
import { EMPTY, type Slice } from '../../../../util/bytes/slice.ts';
import { ReplyError, wrongArity } from '../../../../util/reply-error.ts';
import { mentions, operandOf } from '../../arguments.ts';
import { MAX_COMPRESSION, MergingDigest } from '../merging-digest.ts';
import { TDigest } from '../t-digest.ts';
import { existing, NO_KEY } from './existing.ts';

const KEY_EXISTS = new ReplyError('ERR T-Digest: key already exists');
const BAD_KEYWORD = new ReplyError('ERR T-Digest: wrong keyword');
const BAD_COMPRESSION = new ReplyError('ERR T-Digest: error parsing compression parameter');
const LOW_COMPRESSION = new ReplyError('ERR T-Digest: compression parameter needs to be a positive integer');
const TOO_LARGE = new ReplyError('ERR T-Digest: allocation failed');
const DESTINATION_TOO_LARGE = new ReplyError('ERR T-Digest: allocation of destination digest failed');
const BAD_VALUE = new ReplyError('ERR T-Digest: error parsing val parameter');
const INFINITE_VALUE = new ReplyError('ERR T-Digest: val parameter needs to be a finite number');
const BAD_KEY_COUNT = new ReplyError('ERR T-Digest: error parsing numkeys');
const NO_SOURCES = new ReplyError('ERR T-Digest: numkeys needs to be a positive integer');
const OVERFLOW = new ReplyError('ERR T-Digest: overflow detected');

const DEFAULT_COMPRESSION = 100;
const WRITES = { since: '2.4.0', flags: ['write', 'denyoom'], keys: [keyAt(1, 'RW')] } as const;

export const create = command({
  ...WRITES,
  syntax: 'TDIGEST.CREATE key [COMPRESSION compression]',
  summary: 'Makes an empty t-digest, which estimates the quantiles of a stream of numbers.',
  arity: -2,
  categories: ['fast', 'tdigest'],
  run({ db, engine, reply }, args) {
    if (args.remaining !== 1 && args.remaining !== 3) throw wrongArity('tdigest.create');
    const key = args.next();
    if (db.read(key, TDigest, 'write') !== undefined) throw KEY_EXISTS;
    if (!args.isDone && !mentions(args, 'COMPRESSION')) throw BAD_KEYWORD;
    const compression = args.isDone ? DEFAULT_COMPRESSION : compressionOf(args.rest()[1]);
    if (compression > MAX_COMPRESSION) throw TOO_LARGE;
    db.put(key, new TDigest(engine.store, new MergingDigest(compression)), []);
    reply.ok();
  },
});

export const add = command({
  ...WRITES,
  syntax: 'TDIGEST.ADD key value [value ...]',
  summary: 'Adds observations to a t-digest.',
  arity: -3,
  run(call, args) {
    const key = args.next();
    const wasFound = call.db.update(key, TDigest, [], (digest) => {
      const values = parseValues(args);
      if (!Number.isSafeInteger(digest.facts.total + values.length)) throw OVERFLOW;
      // A replica's own readers make previews too, which its primary knows nothing of.
      if (digest.facts.hasPreview && !call.client.isReplaying) commitEverywhere(call, key, digest);
      digest.add(values);
      return true;
    });
    if (!wasFound) throw NO_KEY;
    call.reply.ok();
  },
});

export const reset = command({
  ...WRITES,
  syntax: 'TDIGEST.RESET key',
  summary: 'Empties a t-digest.',
  arity: 2,
  categories: ['fast', 'tdigest'],
  run(call, args) {
    const key = args.next();
    existing(call, key, 'silent');
    call.db.update(key, TDigest, [], (digest) => digest.reset());
    call.reply.ok();
  },
});

export const merge = command({
  ...WRITES,
  syntax: 'TDIGEST.MERGE destination numkeys source [source ...] [COMPRESSION compression] [OVERRIDE]',
  summary: 'Merges t-digests into another, or with OVERRIDE replaces it by them.',
  arity: -4,
  keys: [keyAt(1, 'RW'), countedKeys(2, 'RO')],
  run(call, args) {
    const { db, engine, reply } = call;
    const key = args.next();
    const destination = db.read(key, TDigest);
    const count = args.integer(BAD_KEY_COUNT);
    if (count <= 0) throw NO_SOURCES;
    if (count > args.remaining) throw wrongArity('tdigest.merge');
    const keys = args.take(count);
    const { chosen, overrides } = parseMergeOptions(args);
    const sources = keys.map((source) => existing(call, source));
    const kept = overrides ? undefined : destination;
    const compression =
      chosen ?? kept?.facts.compression ?? sources.reduce((most, { facts }) => Math.max(most, facts.compression), 0);
    if (compression > MAX_COMPRESSION) throw DESTINATION_TOO_LARGE;
    if (kept !== undefined) sources.unshift(kept);
    if (!Number.isSafeInteger(sources.reduce((sum, { facts }) => sum + facts.total, 0))) throw OVERFLOW;
    const merged = new MergingDigest(compression);
    for (const source of sources) merged.absorb(source.summarize());
    db.put(key, new TDigest(engine.store, merged), []);
    reply.ok();
  },
});

/** No command only merges the buffer, so a question stands for that in the AOF. It has that effect on RedisBloom too. */
function commitEverywhere(call: Call, key: Slice, digest: TDigest): void {
  digest.commit();
  call.propagateAs('TDIGEST.QUANTILE', key, 0);
  call.propagateList(call.argv);
}

function compressionOf(word: Slice): number {
  const compression = integerOf(word, BAD_COMPRESSION);
  if (compression <= 0) throw LOW_COMPRESSION;
  return compression;
}

function parseValues(args: Args): number[] {
  const values: number[] = [];
  while (!args.isDone) {
    const value = args.double(BAD_VALUE);
    if (!Number.isFinite(value)) throw INFINITE_VALUE;
    values.push(value);
  }
  return values;
}

/** Other words are ignored, as long as one of the two options is there. */
function parseMergeOptions(args: Args): { chosen: number | undefined; overrides: boolean } {
  const operand = operandOf(args, 'COMPRESSION');
  const overrides = mentions(args, 'OVERRIDE');
  if (operand === EMPTY) throw wrongArity('tdigest.merge');
  if (!args.isDone && operand === undefined && !overrides) throw BAD_KEYWORD;
  return { chosen: operand && compressionOf(operand), overrides };
}
