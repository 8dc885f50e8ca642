import { type Args, int64Of } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { command, type KeyUse } from '../../../engine/command.ts';
import { keyAt } from '../../../engine/key-specs.ts';
import type { Lookup } from '../../../store/database.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { INT64_MAX, type Int64, parseInt64 } from '../../../util/numbers/int64.ts';
import { ReplyError, wrongArity } from '../../../util/reply-error.ts';
import { MAX_COUNTER } from '../limits.ts';
import { writeFacts } from '../replies.ts';
import { CountMinSketch, type CountMinView, fits, type WeightedSketch } from './count-min-sketch.ts';

const NO_KEY = new ReplyError('CMS: key does not exist');
const KEY_EXISTS = new ReplyError('CMS: key already exists');
const BAD_WIDTH = new ReplyError('CMS: invalid width');
const BAD_DEPTH = new ReplyError('CMS: invalid depth');
const BAD_ERROR = new ReplyError('CMS: invalid overestimation value');
const BAD_PROBABILITY = new ReplyError('CMS: invalid prob value');
const BAD_SHAPE = new ReplyError('CMS: invalid init arguments');
const TOO_LARGE = new ReplyError('CMS: Insufficient memory to create the key');
const BAD_INCREMENT = new ReplyError('CMS: Cannot parse number');
const NEGATIVE_INCREMENT = new ReplyError('CMS: Number cannot be negative');
const BAD_KEY_COUNT = new ReplyError('CMS: invalid numkeys');
const NO_SOURCES = new ReplyError('CMS: Number of keys must be positive');
const WRONG_KEY_COUNT = new ReplyError('CMS: wrong number of keys');
const WRONG_WEIGHT_COUNT = new ReplyError('CMS: wrong number of keys/weights');
const BAD_WEIGHT = new ReplyError('CMS: invalid weight value');
const OTHER_SHAPE = new ReplyError('CMS: width/depth is not equal');
const MERGE_OVERFLOW = new ReplyError('CMS: MERGE overflow');

const FIRST_SOURCE = 3;
const WRITES = { since: '2.0.0', flags: ['write', 'denyoom'], keys: [keyAt(1, 'RW')] } as const;
const READS = { since: '2.0.0', flags: ['readonly'], keys: [keyAt(1, 'RO')] } as const;

export const initbydim = command({
  ...WRITES,
  syntax: 'CMS.INITBYDIM key width depth',
  summary: 'Makes an empty count-min sketch with so many counters in so many rows.',
  arity: 4,
  categories: ['fast', 'cms'],
  run(call, args) {
    const key = vacantKey(call, args);
    create(call, key, args.integerIn(1, INT64_MAX, BAD_WIDTH), args.integerIn(1, INT64_MAX, BAD_DEPTH));
  },
});

export const initbyprob = command({
  ...WRITES,
  syntax: 'CMS.INITBYPROB key error probability',
  summary: 'Makes an empty count-min sketch that errs by more than a share of the total only so often.',
  arity: 4,
  categories: ['fast', 'cms'],
  run(call, args) {
    const key = vacantKey(call, args);
    const width = Math.ceil(2 / fraction(args, BAD_ERROR));
    // RedisBloom takes this logarithm in single precision, which decides the depth near a power of two.
    const log = (value: number): number => Math.fround(Math.log10(Math.fround(value)));
    const depth = Math.ceil(Math.fround(log(fraction(args, BAD_PROBABILITY)) / log(0.5)));
    if (depth < 1) throw BAD_SHAPE;
    create(call, key, width, depth);
  },
});

export const incrby = command({
  ...WRITES,
  syntax: 'CMS.INCRBY key item increment [item increment ...]',
  summary: 'Counts occurrences of items in a count-min sketch, and returns their new estimates.',
  arity: -4,
  run({ db, reply }, args) {
    if (args.remaining % 2 === 0) throw wrongArity('cms.incrby');
    const wasFound = db.update(args.next(), CountMinSketch, [], (sketch) => {
      const words = args.rest();
      const increments: Int64[] = [];
      for (let i = 1; i < words.length; i += 2) increments.push(incrementOf(words[i]));
      reply.array(increments.length);
      for (let i = 0; i < increments.length; i++) {
        const estimate = sketch.increase(words[2 * i], increments[i]);
        if (estimate === MAX_COUNTER) reply.error('CMS: INCRBY overflow');
        else reply.integer(estimate);
      }
      return true;
    });
    if (!wasFound) throw NO_KEY;
  },
});

export const merge = command({
  ...WRITES,
  syntax: 'CMS.MERGE destination numkeys source [source ...] [WEIGHTS weight [weight ...]]',
  summary: 'Makes a count-min sketch the weighted sum of others of its shape.',
  arity: -4,
  // RedisBloom declares only the destination, which would let a user read sketches that the ACL keeps from them.
  findKeys(argv) {
    const end = Math.min(FIRST_SOURCE + Number(parseInt64(argv[2]) ?? 0), argv.length);
    const uses: KeyUse[] = [{ index: 1, flags: ['RW'] }];
    for (let index = FIRST_SOURCE; index < end; index++) uses.push({ index, flags: ['RO'] });
    return uses;
  },
  run(call, args) {
    const key = args.next();
    const terms = parseTerms(call, args, existing(call, key, 'write'));
    if (!call.db.update(key, CountMinSketch, [], (sketch) => sketch.assignSum(terms))) throw MERGE_OVERFLOW;
    call.reply.ok();
  },
});

export const query = command({
  ...READS,
  syntax: 'CMS.QUERY key item [item ...]',
  summary: 'Estimates how often each item has occurred. It never says too few.',
  arity: -3,
  run(call, args) {
    const sketch = existing(call, args.next());
    call.reply.array(args.remaining);
    while (!args.isDone) call.reply.integer(sketch.estimate(args.next()));
  },
});

export const info = command({
  ...READS,
  syntax: 'CMS.INFO key',
  summary: 'Describes a count-min sketch.',
  arity: 2,
  categories: ['fast', 'cms'],
  run(call, args) {
    const { width, depth, total } = existing(call, args.next());
    writeFacts(call.reply, { width, depth, count: total });
  },
});

function existing({ db }: Call, key: Slice, lookup?: Lookup): CountMinView {
  const sketch = db.read(key, CountMinSketch, lookup);
  if (sketch === undefined) throw NO_KEY;
  return sketch;
}

function vacantKey({ db }: Call, args: Args): Slice {
  const key = args.next();
  if (db.lookup(key, 'write') !== undefined) throw KEY_EXISTS;
  return key;
}

function create({ db, engine, reply }: Call, key: Slice, width: number, depth: number): void {
  if (!fits(width, depth)) throw width * depth > 2 ** 63 ? BAD_SHAPE : TOO_LARGE;
  db.put(key, new CountMinSketch(engine.store, width, depth), []);
  reply.ok();
}

function fraction(args: Args, error: ReplyError): number {
  const value = args.double(error);
  if (value <= 0 || value >= 1) throw error;
  return value;
}

function incrementOf(word: Slice): Int64 {
  const increment = int64Of(word, BAD_INCREMENT);
  if (increment < 0) throw NEGATIVE_INCREMENT;
  return increment;
}

function parseTerms(call: Call, args: Args, { width, depth }: CountMinView): WeightedSketch[] {
  const count = args.integer(BAD_KEY_COUNT);
  if (count <= 0) throw NO_SOURCES;
  const words = args.rest();
  const weightsAt = words.findIndex((word) => word.is('WEIGHTS'));
  if (weightsAt < 0 && words.length !== count) throw WRONG_KEY_COUNT;
  if (weightsAt >= 0 && (weightsAt !== count || words.length !== 2 * count + 1)) throw WRONG_WEIGHT_COUNT;
  return words.slice(0, count).map((key, i) => {
    const weight = weightsAt < 0 ? 1 : int64Of(words[weightsAt + 1 + i], BAD_WEIGHT);
    const sketch = existing(call, key);
    if (sketch.width !== width || sketch.depth !== depth) throw OTHER_SHAPE;
    return { sketch, weight };
  });
}
