/** What a new filter is made from. BF.RESERVE and BF.INSERT take the same choices, but word their errors differently. */
import type { Args } from '../../../engine/args.ts';
import { ReplyError, wrongArity } from '../../../util/reply-error.ts';

export interface Parameters {
  errorRate: number;
  capacity: number;
  /** Zero, like NONSCALING, means that the filter does not scale. */
  expansion: number;
  isNonScaling: boolean;
}

export const DEFAULTS: Readonly<Parameters> = { errorRate: 0.01, capacity: 100, expansion: 2, isNonScaling: false };

/** A higher rate is accepted, and lowered to this. */
const HIGHEST_ERROR_RATE = 0.25;
const MAX_CAPACITY = 2 ** 30;
const MAX_EXPANSION = 32768;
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
  unknown: new ReplyError('Unknown argument received'),
} as const;

/** Words after the capacity that are neither option are ignored, as they are by RedisBloom. */
export function parseReserve(args: Args): Parameters {
  if (args.argv.length > MOST_RESERVE_WORDS) throw wrongArity('bf.reserve');
  const errorRate = checkedRate(args.double(Reserve.badRate), Reserve.rateRange);
  const capacity = args.integer(Reserve.badCapacity);
  if (capacity < 1 || capacity > MAX_CAPACITY) throw Reserve.capacityRange;
  const isNonScaling = args.argv.slice(args.position).some((word) => word.is('NONSCALING'));
  while (!args.isDone) {
    if (!args.next().is('EXPANSION')) continue;
    if (args.isDone) throw Reserve.noExpansion;
    const expansion = args.integer(Reserve.badExpansion);
    if (isNonScaling && expansion !== 0) throw Reserve.cannotExpand;
    if (expansion < 0 || expansion > MAX_EXPANSION) throw Reserve.expansionRange;
    return { errorRate, capacity, expansion, isNonScaling };
  }
  return { ...DEFAULTS, errorRate, capacity, isNonScaling };
}

/** Reads up to the items. Undefined if no filter is to be created. */
export function parseInsert(args: Args): Parameters | undefined {
  const parameters = { ...DEFAULTS };
  let mayCreate = true;
  for (;;) {
    const keyword = args.oneOf(['CAPACITY', 'ERROR', 'EXPANSION', 'NOCREATE', 'NONSCALING', 'ITEMS']);
    if (args.isDone) throw wrongArity('bf.insert');
    if (keyword === 'ITEMS') return mayCreate ? parameters : undefined;
    if (keyword === 'CAPACITY') parameters.capacity = args.integerIn(1, MAX_CAPACITY, Insert.badCapacity);
    else if (keyword === 'ERROR') parameters.errorRate = checkedRate(args.double(Insert.badRate), Insert.badRate);
    else if (keyword === 'EXPANSION') parameters.expansion = args.integerIn(0, MAX_EXPANSION, Insert.badExpansion);
    else if (keyword === 'NOCREATE') mayCreate = false;
    else if (keyword === 'NONSCALING') parameters.isNonScaling = true;
    else throw Insert.unknown;
  }
}

function checkedRate(errorRate: number, outOfRange: ReplyError): number {
  if (errorRate <= 0 || errorRate >= 1) throw outOfRange;
  return Math.min(errorRate, HIGHEST_ERROR_RATE);
}
