import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { subcommand } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { Stream } from '../../store/values/stream.ts';
import type { ConsumerGroup } from '../../structures/stream-group.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import { badSubcommand, ReplyError } from '../../util/reply-error.ts';
import { boundOf, idOf } from './ids.ts';
import { noGroup } from './replies.ts';

const GROUP_EXISTS = new ReplyError('BUSYGROUP Consumer Group name already exists');
const BAD_ENTRIES_READ = new ReplyError('ERR value for ENTRIESREAD must be positive or -1');
const NO_STREAM = new ReplyError(
  'ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.',
);

export const create = subcommand({
  syntax: 'XGROUP CREATE key group <id | $> [MKSTREAM] [ENTRIESREAD entries-read]',
  summary: 'Adds a consumer group that will read the entries after an id.',
  since: '5.0.0',
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(2, 'RW', 'insert')],
  run(call, args) {
    const [key, name, idWord] = args.take(3);
    const optionWords = args.remaining;
    const { mayCreate, entriesRead } = parseOptions(call, args, true);
    const add = (stream: Stream): void => {
      // A repeated option is refused, but only once the key has been checked.
      if (optionWords > 3) throw badSubcommand(call.argv);
      const id = idWord.is('$') ? stream.lastId : idOf(idWord);
      const groupName = name.toString();
      if (stream.groups.has(groupName)) throw GROUP_EXISTS;
      stream.addGroup(groupName, id, atMostAdded(entriesRead, stream));
    };
    if (mayCreate && !call.db.read(key, Stream, 'write')) call.db.upsert(key, Stream, 'xgroup-create', add);
    else changeStream(call, key, 'xgroup-create', add);
    call.reply.ok();
  },
});

export const setId = subcommand({
  syntax: 'XGROUP SETID key group <id | $> [ENTRIESREAD entries-read]',
  summary: 'Moves a consumer group to another place in its stream.',
  since: '5.0.0',
  arity: -5,
  flags: ['write'],
  keys: [keyAt(2, 'RW', 'update')],
  run(call, args) {
    const [key, name, idWord] = args.take(3);
    const optionWords = args.remaining;
    const { entriesRead } = parseOptions(call, args, false);
    changeGroup(call, key, name, 'xgroup-setid', (group, stream) => {
      if (optionWords > 2) throw badSubcommand(call.argv);
      group.moveTo(idWord.is('$') ? stream.lastId : boundOf(idWord), atMostAdded(entriesRead, stream));
    });
    call.reply.ok();
  },
});

export const destroy = subcommand({
  syntax: 'XGROUP DESTROY key group',
  summary: 'Removes a consumer group, with its consumers and pending entries.',
  since: '5.0.0',
  arity: 4,
  flags: ['write'],
  keys: [keyAt(2, 'RW', 'delete')],
  run(call, args) {
    const [key, name] = args.take(2);
    changeStream(call, key, 'xgroup-destroy', (stream) => {
      const existed = stream.removeGroup(name.toString());
      if (existed) call.engine.blocking.noteReady(call.db, key);
      call.reply.integer(existed);
    });
  },
});

export const createConsumer = subcommand({
  syntax: 'XGROUP CREATECONSUMER key group consumer',
  summary: 'Adds a consumer to a group ahead of its first read.',
  since: '6.2.0',
  arity: 5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(2, 'RW', 'insert')],
  run(call, args) {
    const [key, name, consumer] = args.take(3);
    changeGroup(call, key, name, 'xgroup-createconsumer', (group) => {
      const consumerName = consumer.toString();
      const isNew = !group.consumers.has(consumerName);
      if (isNew) group.addConsumer(consumerName, call.engine.store.now);
      call.reply.integer(isNew);
    });
  },
});

export const deleteConsumer = subcommand({
  syntax: 'XGROUP DELCONSUMER key group consumer',
  summary: 'Removes a consumer from a group, and counts the pending entries that go with it.',
  since: '5.0.0',
  arity: 5,
  flags: ['write'],
  keys: [keyAt(2, 'RW', 'delete')],
  run(call, args) {
    const [key, name, consumerName] = args.take(3);
    changeGroup(call, key, name, 'xgroup-delconsumer', (group) => {
      const consumer = group.consumers.get(consumerName.toString());
      call.reply.integer(consumer?.pending.size ?? 0);
      if (consumer !== undefined) group.removeConsumer(consumer);
    });
  },
});

function parseOptions(call: Call, args: Args, isCreating: boolean): { mayCreate: boolean; entriesRead: Int64 } {
  const options = { mayCreate: false, entriesRead: -1 as Int64 };
  while (!args.isDone) {
    if (isCreating && args.accept('MKSTREAM')) options.mayCreate = true;
    else if (args.accept('ENTRIESREAD', 1)) options.entriesRead = args.int64();
    else throw badSubcommand(call.argv);
    if (options.entriesRead < -1) throw BAD_ENTRIES_READ;
  }
  return options;
}

/** -1 stands for an unknown count. */
function atMostAdded(entriesRead: Int64, { entriesAdded }: Stream): Int64 | undefined {
  return entriesRead === -1 ? undefined : entriesRead > entriesAdded ? entriesAdded : entriesRead;
}

function changeStream({ db }: Call, key: Slice, event: string, change: (stream: Stream) => void): void {
  const exists = db.updateAside(key, Stream, event, (stream) => {
    change(stream);
    return true;
  });
  if (!exists) throw NO_STREAM;
}

function changeGroup(
  call: Call,
  key: Slice,
  name: Slice,
  event: string,
  change: (group: ConsumerGroup, stream: Stream) => void,
): void {
  changeStream(call, key, event, (stream) => {
    const group = stream.editGroup(name.toString());
    if (group === undefined) throw noGroup(key, name.toString());
    change(group, stream);
  });
}
