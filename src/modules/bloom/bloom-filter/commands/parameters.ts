/** What a new filter is made from. BF.RESERVE and BF.INSERT take the same choices, but word their errors differently. */
import { type Args, integerOf } from '../../../../engine/args.ts';
import type { Call } from '../../../../engine/call.ts';
import { EMPTY } from '../../../../util/bytes/slice.ts';
import { ReplyError, wrongArity } from '../../../../util/reply-error.ts';
import { letterAt, mentions, operandOf } from '../../arguments.ts';
import { HIGHEST_ERROR_RATE, MAX_CAPACITY, MAX_EXPANSION } from '../../limits.ts';
import { setting } from '../../options.lazy.ts';
import { UNKNOWN_ARGUMENT } from '../../replies.ts';

export interface Parameters {
  errorRate: number;
  capacity: number;
  /** Zero, like NONSCALING, means that the filter does not scale. */
  expansion: number;
  isNonScaling: boolean;
}

const MOST_RESERVE_WORDS = 7;

const Reserve = {
  badRate: new ReplyError('ERR bad error rate'),
  rateRange: new ReplyError('ERR error rate must be in the range (0.000000, 1.000000)'),
  badCapacity: new ReplyError('ERR bad capacity'),
  capacityRange: new ReplyError(`ERR capacity must be in the range [1, ${MAX_CAPACITY}]`),
  noExpansion: new ReplyError('ERR no expansion'),
  badExpansion: new ReplyError('ERR bad expansion'),
  expansionRange: new ReplyError(`ERR expansion must be in the range [0, ${MAX_EXPANSION}]`),
  cannotExpand: new ReplyError('Nonscaling filters cannot expand'),
} as const;

const Insert = {
  badRate: new ReplyError('Bad error rate'),
  badCapacity: new ReplyError('Bad capacity'),
  badExpansion: new ReplyError('Bad expansion'),
} as const;

export function defaults(call: Call): Parameters {
  const expansion = setting(call, 'bf-expansion-factor');
  return {
    errorRate: setting(call, 'bf-error-rate'),
    capacity: setting(call, 'bf-initial-size'),
    expansion,
    isNonScaling: expansion === 0,
  };
}

/** Words after the capacity that are neither option are ignored, as they are by RedisBloom. */
export function parseReserve(args: Args, usual: Parameters): Parameters {
  if (args.argv.length > MOST_RESERVE_WORDS) throw wrongArity('bf.reserve');
  const errorRate = checkedRate(args.double(Reserve.badRate), Reserve.rateRange);
  const capacity = args.integer(Reserve.badCapacity);
  if (capacity < 1 || capacity > MAX_CAPACITY) throw Reserve.capacityRange;
  const isNonScaling = usual.isNonScaling || mentions(args, 'NONSCALING');
  const operand = operandOf(args, 'EXPANSION');
  if (operand === undefined) return { ...usual, errorRate, capacity, isNonScaling };
  if (operand === EMPTY) throw Reserve.noExpansion;
  const expansion = integerOf(operand, Reserve.badExpansion);
  if (isNonScaling && expansion !== 0) throw Reserve.cannotExpand;
  if (expansion < 0 || expansion > MAX_EXPANSION) throw Reserve.expansionRange;
  return { errorRate, capacity, expansion, isNonScaling };
}

/** Reads up to the items. Undefined if no filter is to be created. */
export function parseInsert(args: Args, usual: Parameters): Parameters | undefined {
  const parameters = { ...usual };
  let mayCreate = true;
  while (!args.isDone) {
    const word = args.next();
    const initial = letterAt(word, 0);
    if (!['I', 'C', 'E', 'N'].includes(initial)) throw UNKNOWN_ARGUMENT;
    if (args.isDone) break;
    if (initial === 'I') return mayCreate ? parameters : undefined;
    if (initial === 'C') {
      parameters.capacity = args.integerIn(1, MAX_CAPACITY, Insert.badCapacity);
    } else if (initial === 'N') {
      if (letterAt(word, 2) === 'C') mayCreate = false;
      else parameters.isNonScaling = true;
    } else if (letterAt(word, 1) === 'R') {
      parameters.errorRate = checkedRate(args.double(Insert.badRate), Insert.badRate);
    } else {
      parameters.expansion = args.integerIn(0, MAX_EXPANSION, Insert.badExpansion);
    }
  }
  throw wrongArity('bf.insert');
}

function checkedRate(errorRate: number, outOfRange: ReplyError): number {
  if (errorRate <= 0 || errorRate >= 1) throw outOfRange;
  return Math.min(errorRate, HIGHEST_ERROR_RATE);
}
