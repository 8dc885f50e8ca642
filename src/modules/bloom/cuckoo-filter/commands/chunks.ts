import { command } from '../../../../engine/command.ts';
import { keyAt } from '../../../../engine/key-specs.ts';
import { INT64_MAX } from '../../../../util/numbers/int64.ts';
import { ReplyError } from '../../../../util/reply-error.ts';
import { AFTER_HEADER, firstChunk } from '../../chunks.ts';
import { FILTER_EXISTS, NOT_FOUND } from '../../replies.ts';
import { CuckooFilter } from '../cuckoo-filter.ts';
import { decodeDumpHeader, encodeDumpHeader, HEADER_BYTES } from '../rdb.ts';

const BAD_ITERATOR = new ReplyError('Invalid position');
const NOT_A_HEADER = new ReplyError('Invalid header');
const UNSOUND_HEADER = new ReplyError("Couldn't create filter!");
const BAD_CHUNK = new ReplyError("Couldn't load chunk!");

const NO_MORE = [0, undefined] as const;

export const scandump = command({
  syntax: 'CF.SCANDUMP key iterator',
  summary: 'Returns the next piece of a cuckoo filter, for CF.LOADCHUNK. The iterator starts and ends at 0.',
  since: '1.0.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RW')],
  run({ db, reply }, args) {
    const key = args.next();
    const iterator = args.integerIn(0, INT64_MAX, BAD_ITERATOR);
    const cuckoo = db.read(key, CuckooFilter)?.cuckoo;
    if (cuckoo === undefined) throw NOT_FOUND;
    if (cuckoo.itemCount === 0) return reply.tree(NO_MORE);
    if (iterator === 0) return reply.tree([AFTER_HEADER, encodeDumpHeader(cuckoo)]);
    const chunk = firstChunk(cuckoo.restOfTable(iterator - AFTER_HEADER));
    reply.tree(chunk.length === 0 ? NO_MORE : [iterator + chunk.length, chunk]);
  },
});

export const loadchunk = command({
  syntax: 'CF.LOADCHUNK key iterator data',
  summary: 'Restores a piece of a cuckoo filter, as CF.SCANDUMP gave it.',
  since: '1.0.0',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW')],
  run({ db, reply, engine }, args) {
    const key = args.next();
    const iterator = args.integer(BAD_ITERATOR);
    if (iterator === 0) throw BAD_ITERATOR;
    const chunk = args.next();
    const existing = db.read(key, CuckooFilter, 'write')?.cuckoo;
    if (iterator === AFTER_HEADER) {
      if (existing !== undefined) throw FILTER_EXISTS;
      if (chunk.length !== HEADER_BYTES) throw NOT_A_HEADER;
      const cuckoo = decodeDumpHeader(chunk);
      if (cuckoo === undefined) throw UNSOUND_HEADER;
      db.put(key, new CuckooFilter(engine.store, cuckoo), []);
    } else {
      if (existing === undefined) throw NOT_FOUND;
      const offset = iterator - AFTER_HEADER - chunk.length;
      if (chunk.length === 0 || chunk.length > existing.restOfTable(offset).length) throw BAD_CHUNK;
      db.update(key, CuckooFilter, [], (filter) => filter.overwrite(offset, chunk));
    }
    reply.ok();
  },
});
