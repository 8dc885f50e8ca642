/** A parsed query: the *abstract syntax tree*. Its words are normalized, and its parameters filled in. */
import type { Point } from '../../../structures/geohash.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import type { Field } from '../schema/schema.ts';

/** What a field scope, `@title:`, and attributes, `=>{$weight: 2}`, can give to any node. */
interface Modifiers {
  /** Where its words must stand. Undefined is anywhere. */
  fields?: readonly Field[] | undefined;
  weight?: number | undefined;
  slop?: number | undefined;
  isInOrder?: boolean;
  isPhonetic?: boolean;
}

export interface Term extends Modifiers {
  readonly kind: 'term';
  readonly text: string;
  /** It is not widened to its stem and its synonyms. */
  readonly isVerbatim: boolean;
  /** It is such a stem or synonym. */
  readonly isExpansion?: boolean;
}

/** Stands for the terms that are like its text: `run*`, `*ing`, `*unn*`, `w'r?n'` and `%run%`. */
export interface Pattern extends Modifiers {
  readonly kind: 'prefix' | 'suffix' | 'infix' | 'wildcard' | 'fuzzy';
  readonly text: string;
  readonly maxDistance?: number;
}

export interface Branch extends Modifiers {
  readonly kind: 'and' | 'phrase' | 'or' | 'not' | 'optional';
  children: QueryNode[];
}

export interface Tags extends Modifiers {
  readonly kind: 'tags';
  readonly field: Field;
  readonly alternatives: readonly (Term | Pattern)[];
}

export interface Bound {
  readonly value: number;
  readonly isExclusive: boolean;
}

export interface NumericRange extends Modifiers {
  readonly kind: 'range';
  readonly field: Field;
  readonly min: Bound;
  readonly max: Bound;
}

export const METRES = { m: 1, km: 1000, mi: 1609.34, ft: 0.3048 } as const;

export interface Radius extends Modifiers {
  readonly kind: 'radius';
  readonly field: Field;
  readonly centre: Point;
  readonly radius: number;
  readonly unit: keyof typeof METRES;
}

/** The `limit` nearest vectors among the documents of `children`, or all within the distance `limit`. */
export interface VectorQuery extends Modifiers {
  readonly kind: 'nearest' | 'within';
  readonly field: Field;
  readonly limit: number;
  readonly blob: Slice;
  readonly blobName: string;
  /** The column of the results that gets the distance. */
  distanceName: string | undefined;
  readonly tuning: [name: string, value: string][];
  children: QueryNode[];
}

export type QueryNode =
  | (Term | Pattern | Branch | Tags | NumericRange | Radius | VectorQuery)
  | (Modifiers & { readonly kind: 'everything' | 'nothing' })
  | (Modifiers & { readonly kind: 'missing'; readonly field: Field })
  | (Modifiers & { readonly kind: 'keys'; readonly keys: readonly string[] });

export function childrenOf(node: QueryNode): readonly QueryNode[] {
  return 'children' in node ? node.children : [];
}

/** The node and all beneath it, parents first. */
export function nodesOf(node: QueryNode, found: QueryNode[] = []): QueryNode[] {
  found.push(node);
  for (const child of childrenOf(node)) nodesOf(child, found);
  return found;
}

export function commonFields(a: Modifiers['fields'], b: Modifiers['fields']): Modifiers['fields'] {
  return a && b ? a.filter((field) => b.includes(field)) : (a ?? b);
}

/** Adds a condition. A search for nearest vectors gets it as its filter, so that it still finds as many. */
export function restricted(root: QueryNode, condition: QueryNode): QueryNode {
  if (root.kind === 'nearest') {
    root.children = [root.children.length === 0 ? condition : restricted(root.children[0], condition)];
  } else if (root.kind === 'and') {
    root.children.unshift(condition);
  } else {
    return { kind: 'and', children: [condition, root] };
  }
  return root;
}
