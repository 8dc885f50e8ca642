import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { REGISTERS } from '../../structures/hyperloglog-dense.ts';
import type { Run } from '../../structures/hyperloglog-sparse.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { editHyperLogLog, openHyperLogLog } from './access.ts';

const NO_KEY = new ReplyError('ERR The specified key does not exist');
const NOT_SPARSE = new ReplyError('ERR HLL encoding is not sparse');
const NOT_A_SWITCH = new ReplyError('ERR Argument must be ON or OFF');

export const pfdebug = command({
  syntax: 'PFDEBUG subcommand key',
  summary:
    'Looks inside a HyperLogLog: its ENCODING, its runs (DECODE) or its registers (GETREG). TODENSE converts it.',
  since: '2.8.9',
  arity: 3,
  flags: ['write', 'denyoom', 'admin'],
  keys: [keyAt(2, 'RW', 'access')],
  run({ db, reply }, args) {
    const action = args.next();
    const key = args.next();
    if (action.is('SIMD')) {
      if (!key.is('ON') && !key.is('OFF')) throw NOT_A_SWITCH;
      // As Redis answers on a processor that lacks the instructions.
      return reply.status('disabled');
    }
    const hll = openHyperLogLog(db, key, 'write');
    if (hll === undefined) throw NO_KEY;
    const makeDense = (): boolean => editHyperLogLog(db, key, [], (edited) => edited.makeDense());
    if (action.is('ENCODING')) {
      reply.status(hll.isDense ? 'dense' : 'sparse');
    } else if (action.is('TODENSE')) {
      reply.integer(makeDense());
    } else if (action.is('DECODE')) {
      if (hll.isDense) throw NOT_SPARSE;
      reply.bulk(hll.runs().map(describeRun).join(' '));
    } else if (action.is('GETREG')) {
      const ranks = hll.ranks().bytes;
      makeDense();
      reply.array(REGISTERS);
      for (const rank of ranks) reply.integer(rank);
    } else {
      throw new ReplyError(`ERR Unknown PFDEBUG subcommand '${action}'`);
    }
  },
});

function describeRun({ value, length, width }: Run): string {
  return value > 0 ? `v:${value},${length}` : `${width === 1 ? 'z' : 'Z'}:${length}`;
}
