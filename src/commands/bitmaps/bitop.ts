import { command } from '../../engine/command.ts';
import { keyAt, keysFrom } from '../../engine/key-specs.ts';
import { BIT_OPERATIONS, type BitOperation, combine } from '../../structures/bitmap-algebra.ts';
import { EMPTY, Slice } from '../../util/bytes/slice.ts';
import { SpareBuffer } from '../../util/bytes/spare-buffer.ts';
import { ReplyError } from '../../util/reply-error.ts';

/** The operations that set the first source against the union of the others. */
const AGAINST_OTHERS: readonly BitOperation[] = ['DIFF', 'DIFF1', 'ANDOR'];

const NOT_NEEDS_ONE = new ReplyError('ERR BITOP NOT must be called with a single source key.');

export const bitop = command({
  syntax: 'BITOP <AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destkey key [key ...]',
  summary: 'Combines strings bit by bit and stores the result. The shorter ones count as padded with zeros.',
  since: '2.6.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(2, 'OW', 'update'), keysFrom(3, 'RO', 'access')],
  run({ db, reply, engine }, args) {
    const operation = args.keyword(BIT_OPERATIONS);
    const destination = args.next();
    if (operation === 'NOT' && args.remaining > 1) throw NOT_NEEDS_ONE;
    if (args.remaining < 2 && AGAINST_OTHERS.includes(operation)) {
      throw new ReplyError(`ERR BITOP ${operation} must be called with at least two source keys.`);
    }
    const sources = args.rest().map((key) => db.readString(key) ?? EMPTY);
    const length = sources.reduce((longest, source) => Math.max(longest, source.length), 0);
    if (length === 0) {
      db.delete(destination);
    } else {
      const spare = engine.service(SpareBuffer);
      const buffer = spare.take(length);
      const result = new Slice(buffer, 0, length);
      combine(operation, sources, result);
      db.put(destination, result, 'set', { raw: true });
      spare.giveBack(buffer);
    }
    reply.integer(length);
  },
});
