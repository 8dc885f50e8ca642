import { command } from '../../../../engine/command.ts';
import { keyAt } from '../../../../engine/key-specs.ts';
import { ReplyError } from '../../../../util/reply-error.ts';
import { AFTER_HEADER, firstChunk } from '../../chunks.ts';
import { NOT_FOUND } from '../../replies.ts';
import { BloomFilter } from '../bloom-filter.ts';
import { decodeDumpHeader, encodeDumpHeader } from '../rdb.ts';

const BAD_DUMP_ITERATOR = new ReplyError('Second argument must be numeric');
const BAD_LOAD_ITERATOR = new ReplyError('ERR Second argument must be numeric');
const BAD_DATA = new ReplyError('ERR received bad data');
const NO_LAYER = new ReplyError('ERR invalid offset - no link found');
const CHUNK_TOO_BIG = new ReplyError('ERR invalid chunk - Too big for current filter');

export const scandump = command({
  syntax: 'BF.SCANDUMP key iterator',
  summary: 'Returns the next piece of a Bloom filter, for BF.LOADCHUNK. The iterator starts and ends at 0.',
  since: '1.0.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RW')],
  run({ db, reply }, args) {
    const bloom = db.read(args.next(), BloomFilter)?.bloom;
    if (bloom === undefined) throw NOT_FOUND;
    const iterator = args.integer(BAD_DUMP_ITERATOR);
    if (iterator === 0) return reply.tree([AFTER_HEADER, encodeDumpHeader(bloom)]);
    const chunk = firstChunk(bloom.restOfLayer(iterator - AFTER_HEADER));
    reply.tree([chunk.length === 0 ? 0 : iterator + chunk.length, chunk]);
  },
});

export const loadchunk = command({
  syntax: 'BF.LOADCHUNK key iterator data',
  summary: 'Restores a piece of a Bloom filter, as BF.SCANDUMP gave it.',
  since: '1.0.0',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW')],
  run({ db, reply, engine }, args) {
    const key = args.next();
    const iterator = args.integer(BAD_LOAD_ITERATOR);
    const chunk = args.next();
    if (db.read(key, BloomFilter, 'silent') === undefined) {
      if (iterator !== AFTER_HEADER) throw NOT_FOUND;
      const bloom = decodeDumpHeader(chunk);
      if (bloom === undefined) throw BAD_DATA;
      db.put(key, new BloomFilter(engine.store, bloom), []);
    } else {
      if (iterator <= 0 || iterator < chunk.length) throw BAD_DATA;
      const offset = iterator - AFTER_HEADER - chunk.length;
      db.update(key, BloomFilter, [], (filter) => {
        const room = filter.bloom.restOfLayer(offset);
        if (room.length === 0) throw NO_LAYER;
        if (room.length < chunk.length) throw CHUNK_TOO_BIG;
        filter.overwrite(offset, chunk);
      });
    }
    reply.ok();
  },
});
