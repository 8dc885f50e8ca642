/** The DEBUG actions with which a client library's tests get any kind of reply. They expect these very values. */
import type { Call } from '../../../engine/call.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import type { Action } from './action.ts';

const SAMPLES: Readonly<Record<string, (call: Call) => void>> = {
  string: ({ reply }) => reply.bulk('Hello World'),
  integer: ({ reply }) => reply.integer(12345),
  double: ({ reply }) => reply.doubleText('3.141'),
  bignum: ({ reply }) => reply.bigNumber('1234567999999999999999999999999999999'),
  null: ({ reply }) => reply.null(),
  array: ({ reply }) => reply.tree([0, 1, 2]),
  set({ reply }) {
    reply.set(3);
    for (const member of [0, 1, 2]) reply.integer(member);
  },
  map({ reply }) {
    reply.map(3);
    for (const key of [0, 1, 2]) {
      reply.integer(key);
      reply.boolean(key === 1);
    }
  },
  attrib({ reply }) {
    if (reply.protocol === 3) {
      reply.attribute(1);
      reply.bulk('key-popularity');
      reply.tree(['key:123', 90]);
    }
    reply.bulk('Some real reply following the attribute');
  },
  push({ engine, client, reply }) {
    if (reply.protocol === 2) throw new ReplyError('ERR RESP2 is not supported by this command');
    reply.bulk('Some real reply following the push reply');
    engine.output.push(client, (push) => {
      push.push(2);
      push.bulk('server-cpu-usage');
      push.integer(42);
    });
  },
  verbatim: ({ reply }) => reply.verbatim('This is a verbatim\nstring'),
  true: ({ reply }) => reply.boolean(true),
  false: ({ reply }) => reply.boolean(false),
};

export const protocol: Action = {
  syntax: 'PROTOCOL type',
  summary: 'Replies with a sample of one of the types of RESP3.',
  takes: [1, 1],
  run(call, args) {
    const type = args.next().toString().toLowerCase();
    if (!Object.hasOwn(SAMPLES, type)) {
      const types = Object.keys(SAMPLES).join('|');
      throw new ReplyError(`ERR Wrong protocol type name. Please use one of the following: ${types}`);
    }
    SAMPLES[type](call);
  },
};

export const error: Action = {
  syntax: 'ERROR text',
  summary: 'Replies with the text as an error.',
  takes: [1, 1],
  run: ({ reply }, args) => reply.error(args.next().toString()),
};
