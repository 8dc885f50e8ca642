/**
 * Labels, filters, and the *inverted index* that answers them: for each label and value, the series that have it.
 *
 * Every filter has a condition that names values, so a query takes the series of the rarest such condition and tests
 * each against the rest. The index is part of a database's table, and a series enters it when the table takes the
 * series in. So it needs no word of how keys come and go, and it is swapped, flushed and loaded with its table.
 */
import { ChurnMap, ChurnSet } from '../../util/churn-map.ts';
import { MB } from '../../util/numbers/units.ts';

/** Byte strings. A name may come twice. */
export type Label = readonly [name: string, value: string];

export const MAX_LABEL_BYTES = 16 * MB;

export function isValidLabel([name, value]: Label): boolean {
  return name !== '' && value !== '' && !/[(),]/.test(value);
}

export interface Condition {
  readonly name: string;
  /** Undefined for any value. */
  readonly values: ReadonlySet<string> | undefined;
  /** Whether a series must have such a label, or must not. */
  readonly isWanted: boolean;
}

export function namesValues({ isWanted, values }: Condition): boolean {
  return isWanted && values !== undefined;
}

/** Reads `a=b`, `a!=b`, `a=(b,c)`, `a!=(b,c)`, `a=` (has no a) or `a!=` (has one). Undefined if it is none. */
export function parseCondition(text: string): Condition | undefined {
  const operator = ['!=(', '!=', '=(', '='].find((each) => text.includes(each));
  if (operator === undefined) return undefined;
  // As in Redis, each character of the operator separates, and what follows the second piece is ignored.
  const pieces = text.matchAll(new RegExp(`[^${operator}]+`, 'g'));
  const name = pieces.next().value?.[0];
  const operand = pieces.next().value?.[0];
  const isWanted = !operator.startsWith('!');
  if (name === undefined) return undefined;
  if (!operator.endsWith('(')) {
    if (operand === undefined) return { name, values: undefined, isWanted: !isWanted };
    return { name, values: new Set([operand]), isWanted };
  }
  if (!operand?.endsWith(')')) return undefined;
  const values = new Set(operand === ')' ? [] : operand.slice(0, -1).split(','));
  return values.has('') ? undefined : { name, values, isWanted };
}

export interface Labelled {
  readonly key: string;
  readonly labels: readonly Label[];
}

export class LabelIndex {
  private readonly postings = new ChurnMap<string, ChurnSet<Labelled>>();

  add(series: Labelled): void {
    for (const [name, value] of series.labels) {
      const term = termOf(name, value);
      const posting = this.postings.get(term) ?? new ChurnSet<Labelled>();
      if (posting.size === 0) this.postings.set(term, posting);
      posting.add(series);
    }
  }

  remove(series: Labelled): void {
    for (const [name, value] of series.labels) {
      const term = termOf(name, value);
      const posting = this.postings.get(term);
      if (posting?.delete(series) && posting.size === 0) this.postings.delete(term);
    }
  }

  /** The keys of the series that meet all conditions, in order. One of the conditions must name values. */
  find(filter: readonly Condition[]): string[] {
    const rarest = filter
      .filter(namesValues)
      .map(({ name, values = [] }) => [...values].flatMap((value) => this.postings.get(termOf(name, value)) ?? []))
      .map((postings) => ({ postings, size: postings.reduce((sum, { size }) => sum + size, 0) }))
      .reduce((a, b) => (b.size < a.size ? b : a));
    const keys: string[] = [];
    for (const posting of rarest.postings) {
      for (const { key, labels } of posting) if (filter.every((condition) => meets(labels, condition))) keys.push(key);
    }
    return (rarest.postings.length > 1 ? [...new Set(keys)] : keys).sort();
  }
}

/** No value has a comma, so no two labels make the same term. */
function termOf(name: string, value: string): string {
  return `${name},${value}`;
}

function meets(labels: readonly Label[], { name, values, isWanted }: Condition): boolean {
  return isWanted === labels.some((label) => label[0] === name && (values?.has(label[1]) ?? true));
}
