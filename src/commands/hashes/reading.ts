import { command, type Declaration } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Hash } from '../../store/values/hash.ts';
import { asSlice, type Element } from '../../structures/listpack-format.ts';
import { readSampleRequest, replyWithSample } from '../shared/sampling.ts';
import { cursorOf, replyEmptyScan, replyScan, scanOptions } from '../shared/scan.ts';
import { readLiveFields } from './live-fields.ts';

export const hget = command({
  syntax: 'HGET key field',
  summary: 'Returns what one field of a hash holds.',
  since: '2.0.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run(call, args) {
    call.reply.bulk(readLiveFields(call, args.next())?.get(args.next()));
  },
});

export const hmget = command({
  syntax: 'HMGET key field [field ...]',
  summary: 'Returns what each of several fields of a hash holds.',
  since: '2.0.0',
  arity: -3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run(call, args) {
    const hash = readLiveFields(call, args.next());
    call.reply.bulks(args.rest().map((field) => hash?.get(field)));
  },
});

export const hexists = command({
  syntax: 'HEXISTS key field',
  summary: 'Tells whether a hash has a field.',
  since: '2.0.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run(call, args) {
    call.reply.integer(readLiveFields(call, args.next())?.get(args.next()) !== undefined);
  },
});

export const hstrlen = command({
  syntax: 'HSTRLEN key field',
  summary: 'Counts the bytes that one field of a hash holds.',
  since: '3.2.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run(call, args) {
    const value = readLiveFields(call, args.next())?.get(args.next());
    call.reply.integer(value === undefined ? 0 : asSlice(value).length);
  },
});

export const hlen = command({
  syntax: 'HLEN key',
  summary: 'Counts the fields of a hash.',
  since: '2.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply }, args) {
    // To stay constant in time, this counts the expired fields that a replica still holds, as Redis does.
    reply.integer(db.read(args.next(), Hash)?.size ?? 0);
  },
});

export const hgetall = listing(
  'HGETALL key',
  'Lists the fields of a hash, each with its value.',
  'map',
  (reply, field, value) => {
    reply.bulk(field);
    reply.bulk(value);
  },
);

export const hkeys = listing('HKEYS key', 'Lists the fields of a hash.', 'array', (reply, field) => reply.bulk(field));

export const hvals = listing('HVALS key', 'Lists the values of a hash.', 'array', (reply, _, value) =>
  reply.bulk(value),
);

export const hrandfield = command({
  syntax: 'HRANDFIELD key [count [WITHVALUES]]',
  summary: 'Picks fields of a hash at random. A negative count lets them repeat.',
  since: '6.2.0',
  arity: -2,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  tips: ['nondeterministic_output'],
  run(call, args) {
    const key = args.next();
    const request = readSampleRequest(args, 'WITHVALUES');
    replyWithSample<Element>(call, readLiveFields(call, key), request, (reply, value) => reply.bulk(value));
  },
});

export const hscan = command({
  syntax: 'HSCAN key cursor [MATCH pattern] [COUNT count] [NOVALUES]',
  summary: 'Lists the fields of a hash, a page at a time.',
  since: '2.8.0',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  tips: ['nondeterministic_output'],
  run(call, args) {
    const key = args.next();
    const cursor = cursorOf(args.next());
    const hash = readLiveFields(call, key);
    if (hash === undefined) replyEmptyScan(call.reply);
    else replyScan(call.reply, cursor, scanOptions(args, 'NOVALUES'), (from, offer) => hash.scan(from, offer));
  },
});

function listing(
  syntax: string,
  summary: string,
  aggregate: 'array' | 'map',
  write: (reply: Reply, field: Element, value: Element) => void,
): Declaration {
  return command({
    syntax,
    summary,
    since: '2.0.0',
    arity: 2,
    flags: ['readonly'],
    keys: [keyAt(1, 'RO', 'access')],
    tips: ['nondeterministic_output_order'],
    run(call, args) {
      const hash = readLiveFields(call, args.next());
      call.reply[aggregate](hash?.size ?? 0);
      hash?.forEach((field, value) => {
        write(call.reply, field, value);
      });
    },
  });
}
