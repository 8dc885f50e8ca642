/** Sorted sets in an RDB file. */
import type { Resources } from '../store/value.ts';
import { SortedSet } from '../store/values/sorted-set.ts';
import type { ScoreVisitor } from '../structures/ranking.ts';
import type { Slice } from '../util/bytes/slice.ts';
import { parseDouble } from '../util/numbers/double.ts';
import { Assembly, plausible } from './assembly.ts';
import { check, RdbType } from './format.ts';
import { type CheckedListpack, isPortable } from './listpacks.ts';
import type { RdbReader } from './reader.ts';
import { writeMembers } from './sliced-writer.ts';
import type { RdbWriter } from './writer.ts';

/** The lengths that stand for a score which has no digits. */
const SPECIAL_SCORES: Readonly<Record<number, number>> = { 253: NaN, 254: Infinity, 255: -Infinity };

export function sortedSetType(zset: SortedSet): number {
  const bytes = zset.packedBytes();
  return bytes !== undefined && isPortable(bytes) ? RdbType.sortedSetListpack : RdbType.sortedSet;
}

export function writeSortedSet(writer: RdbWriter, zset: SortedSet, type: number): void {
  if (type === RdbType.sortedSetListpack) {
    writer.string(zset.packedBytes() as Slice);
    return;
  }
  writer.length(zset.size);
  writeMembers<ScoreVisitor>(writer, zset, (output) => (member, score) => {
    output.string(member);
    output.double(score);
  });
}

export function beginSortedSet(reader: RdbReader, resources: Resources, scores: 'binary' | 'text'): Assembly {
  const count = reader.length();
  const zset = new SortedSet(resources);
  zset.reserve(count, 0, plausible(count, reader));
  return new Assembly(zset, count, (input) => {
    const member = input.string();
    const score = scores === 'binary' ? input.double() : textScore(input);
    check(!Number.isNaN(score), 'a sorted set has a score that is not a number');
    check(zset.score(member) === undefined, 'a sorted set has the same member twice');
    zset.insert(member, score);
  });
}

export function sortedSetOfListpack(listpack: CheckedListpack, resources: Resources): SortedSet {
  const zset = SortedSet.fromListpack(resources, listpack);
  check(zset !== undefined, 'a packed sorted set has a bad score, or members that are repeated or out of order');
  return zset;
}

function textScore(reader: RdbReader): number {
  const length = reader.byte();
  return SPECIAL_SCORES[length] ?? parseDouble(reader.raw(length)) ?? NaN;
}
