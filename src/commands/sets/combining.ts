import type { Call } from '../../engine/call.ts';
import { command, type Declaration } from '../../engine/command.ts';
import { countedKeys, keyAt, keysFrom } from '../../engine/key-specs.ts';
import { SetValue } from '../../store/values/set.ts';
import type { Element } from '../../structures/listpack-format.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { readCountingLimit, readKeyCount } from '../shared/counts.ts';
import { difference, forEachCommon, intersection, type Operand, type Operation, union } from './algebra.ts';
import { replyWithMembers } from './reply.ts';

const TOO_FEW_KEYS = new ReplyError("ERR Number of keys can't be greater than number of args");
const FEW_MEMBERS = 32;

export const sunion = listing('SUNION', 'Lists the members that any of the sets has.', (call, operands) =>
  replyWithResult(call, union, operands),
);

export const sdiff = listing('SDIFF', 'Lists the members that only the first of the sets has.', (call, operands) =>
  replyWithResult(call, difference, operands),
);

export const sinter = listing('SINTER', 'Lists the members that all of the sets have.', ({ reply }, operands) =>
  reply.counted('set', () => countCommon(operands, Infinity, (member) => reply.bulk(member))),
);

export const sunionstore = storing('SUNIONSTORE', 'Stores the members that any of the sets has.', union);
export const sdiffstore = storing('SDIFFSTORE', 'Stores the members that only the first of the sets has.', difference);
export const sinterstore = storing('SINTERSTORE', 'Stores the members that all of the sets have.', intersection);

export const sintercard = command({
  syntax: 'SINTERCARD numkeys key [key ...] [LIMIT limit]',
  summary: 'Counts the members that all of the sets have, stopping at a limit if given one.',
  since: '7.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: [countedKeys(1, 'RO', 'access')],
  run(call, args) {
    const keyCount = readKeyCount(args);
    if (keyCount > args.remaining) throw TOO_FEW_KEYS;
    const keys = args.take(keyCount);
    const limit = readCountingLimit(args);
    call.reply.integer(countCommon(readOperands(call, keys), limit));
  },
});

function listing(name: string, summary: string, respond: (call: Call, operands: Operand[]) => void): Declaration {
  return command({
    syntax: `${name} key [key ...]`,
    summary,
    since: '1.0.0',
    arity: -2,
    flags: ['readonly'],
    keys: [keysFrom(1, 'RO', 'access')],
    tips: ['nondeterministic_output_order'],
    run: (call, args) => respond(call, readOperands(call, args.rest())),
  });
}

function storing(name: string, summary: string, operation: Operation): Declaration {
  return command({
    syntax: `${name} destination key [key ...]`,
    summary,
    since: '1.0.0',
    arity: -3,
    flags: ['write', 'denyoom'],
    keys: [keyAt(1, 'OW', 'update'), keysFrom(2, 'RO', 'access')],
    run(call, args) {
      const destination = args.next();
      const operands = readOperands(call, args.rest());
      const result = new SetValue(call.engine.store);
      operation(operands, result);
      const { size } = result;
      call.db.put(destination, result, call.command.name);
      call.reply.integer(size);
    },
  });
}

function readOperands({ db }: Call, keys: readonly Slice[]): Operand[] {
  return keys.map((key) => db.read(key, SetValue));
}

function replyWithResult({ engine, reply }: Call, operation: Operation, operands: readonly Operand[]): void {
  const result = new SetValue(engine.store);
  try {
    // Only an intset's order shows in Redis's reply. Otherwise a hash table avoids a listpack scan per member.
    const scans = operation === union || (operands[0]?.size ?? 0) > FEW_MEMBERS;
    if (scans && operands.some((set) => set !== undefined && set.encoding !== 'intset')) {
      result.convert('hashtable', operands[0]?.size);
    }
    operation(operands, result);
    replyWithMembers(reply, result);
  } finally {
    result.dispose();
  }
}

function countCommon(operands: readonly Operand[], limit: number, visit?: (member: Element) => void): number {
  let count = 0;
  forEachCommon(operands, (member) => {
    visit?.(member);
    return ++count < limit;
  });
  return count;
}
