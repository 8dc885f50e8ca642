/** What a series does with the samples that it is given. */
import { MB } from '../../util/numbers/units.ts';
import type { Timestamp } from './timestamp.ts';

/** In the order of their numbers in an RDB file, from 1. */
export const DUPLICATE_POLICIES = ['block', 'last', 'first', 'min', 'max', 'sum'] as const;
export type DuplicatePolicy = (typeof DUPLICATE_POLICIES)[number];

export const ENCODINGS = ['compressed', 'uncompressed'] as const;
export type Encoding = (typeof ENCODINGS)[number];

export const MIN_CHUNK_SIZE = 48;
export const MAX_CHUNK_SIZE = MB;
export const DEFAULT_CHUNK_SIZE = 4096;
export const CHUNK_SIZE_RULE = `TSDB: CHUNK_SIZE value must be a multiple of 8 in the range [${MIN_CHUNK_SIZE} .. ${MAX_CHUNK_SIZE}]`;

export function isChunkSize(bytes: number): boolean {
  return bytes >= MIN_CHUNK_SIZE && bytes <= MAX_CHUNK_SIZE && bytes % 8 === 0;
}

export interface Policy {
  /** How far samples are kept behind the newest one, whatever the clock says. 0 is for ever. */
  readonly retention: Timestamp;
  readonly chunkSize: number;
  /** Without one, `ts-duplicate-policy` decides each time. */
  readonly duplicatePolicy: DuplicatePolicy | undefined;
  /** Under the policy `last`, a sample that is within both of these of the newest is ignored. */
  readonly ignoreMaxTimeDiff: Timestamp;
  readonly ignoreMaxValDiff: number;
}

/** The value to keep when a second sample comes with the same timestamp. Undefined if it is refused. */
export function resolveDuplicate(policy: DuplicatePolicy, old: number, value: number): number | undefined {
  if (policy === 'block') return undefined;
  if (policy === 'first') return Number.isNaN(old) ? value : old;
  if (policy === 'last') return Number.isNaN(value) ? old : value;
  if (Number.isNaN(old) !== Number.isNaN(value)) return undefined;
  if (policy === 'sum') return old + value;
  return (policy === 'min' ? old < value : old > value) ? old : value;
}
