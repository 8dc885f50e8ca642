/**
 * Union, intersection and difference. Each fills an empty `result`, whose encoding then follows from the order in
 * which members came and went, so that order is the one that Redis takes.
 */
import type { View } from '../../store/value.ts';
import type { SetValue } from '../../store/values/set.ts';
import type { MemberVisitor } from '../../store/values/set-encodings.ts';
import { smallestFirst } from '../shared/sizes.ts';

/** A missing key is an empty set. */
export type Operand = View<SetValue> | undefined;

export type Operation = (operands: readonly Operand[], result: SetValue) => void;

export function union(operands: readonly Operand[], result: SetValue): void {
  const sets = existing(operands);
  result.expect(sets.reduce((most, { size }) => Math.max(most, size), 0));
  for (const set of sets.length > 2 ? new Set(sets) : sets) {
    const isFirst = result.isEmpty;
    set.forEach((member) => {
      result.add(member, isFirst);
    });
  }
}

/** Iterates over the smallest set, and probes the others smallest first, since those are likeliest to miss. */
export function forEachCommon(operands: readonly Operand[], visit: MemberVisitor): void {
  if (operands.includes(undefined)) return;
  const sets = bySize(operands);
  const smallest = sets[0];
  const visitIfCommon: MemberVisitor = (member) => {
    for (let i = 1; i < sets.length; i++) if (sets[i] !== smallest && !sets[i].has(member)) return true;
    return visit(member);
  };
  smallest.forEach(visitIfCommon);
}

export function intersection(operands: readonly Operand[], result: SetValue): void {
  // Starting as an intset would sort the integers that come before the first string.
  if (bySize(operands)[0]?.encoding !== 'intset') result.convert('listpack');
  forEachCommon(operands, (member) => {
    result.add(member, true);
  });
  result.preferIntset();
}

/**
 * Either looks each member of the first set up in all the others, or copies the first and deletes the members of
 * the others from the copy: whichever touches fewer. A lookup can stop at its first hit, so it counts for half.
 */
export function difference([first, ...rest]: readonly Operand[], result: SetValue): void {
  if (first === undefined || rest.includes(first)) return;
  const others = existing(rest);
  const lookups = Math.floor((first.size * (others.length + 1)) / 2);
  if (lookups <= others.reduce((sum, set) => sum + set.size, first.size)) {
    if (others.length > 1) others.sort((a, b) => b.size - a.size);
    first.forEach((member) => {
      if (!others.some((set) => set.has(member))) result.add(member, true);
    });
    return;
  }
  union([first], result);
  for (const set of others) {
    set.forEach((member) => {
      result.delete(member);
    });
  }
}

function bySize(operands: readonly Operand[]): readonly View<SetValue>[] {
  return smallestFirst(existing(operands));
}

function existing(operands: readonly Operand[]): View<SetValue>[] {
  return operands.filter((set) => set !== undefined);
}
