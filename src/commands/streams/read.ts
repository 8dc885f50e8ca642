import { command } from '../../engine/command.ts';
import type { View } from '../../store/value.ts';
import { Stream } from '../../store/values/stream.ts';
import { MIN_ID, type StreamId } from '../../structures/stream-id.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { idOf } from './ids.ts';
import { entriesAfter, keysAfterStreams, ReadRequest, writeByKey } from './read-request.ts';
import { writeEntries } from './replies.ts';

const NEW_WITHOUT_GROUP = new ReplyError(
  'ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.',
);

export const xread = command({
  syntax: 'XREAD [COUNT count] [BLOCK milliseconds] STREAMS key [key ...] id [id ...]',
  summary: 'Returns the entries that follow an id in each of some streams, and can wait for the first to come.',
  since: '5.0.0',
  arity: -4,
  flags: ['readonly', 'blocking'],
  keys: [keysAfterStreams(1)],
  run(call, args) {
    const { db, reply, argv } = call;
    const read = new ReadRequest(call, args, false);
    const cursors = read.keys.map((key, index) => cursorIn(db.read(key, Stream), read.ids[index]));
    const isServed = writeByKey(reply, read.keys, (key, index) => {
      const entries = entriesAfter(db.read(key, Stream), cursors[index], read.count);
      if (entries.length > 0) writeEntries(reply, entries, Infinity);
      return entries.length > 0;
    });
    if (isServed) return;
    // `$` means the end as it is now, not as it will be on waking.
    const ids = read.ids.map((word, index) => (word.is('$') ? Slice.from(cursors[index].toString()) : word));
    read.wait(call, { type: Stream, argv: [...argv.slice(0, -ids.length), ...ids] });
  },
});

/** The id after which XREAD reads. `$` is the end of the stream, and `+` is just before its last entry. */
function cursorIn(stream: View<Stream> | undefined, word: Slice): StreamId {
  if (word.is('$')) return stream?.lastId ?? MIN_ID;
  if (word.is('+')) return stream?.log.last()?.id.previous() ?? MIN_ID;
  if (word.is('>')) throw NEW_WITHOUT_GROUP;
  return idOf(word);
}
