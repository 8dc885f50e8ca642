/** A compiled path. Names and strings are byte strings. */
import type { ReplyError } from '../../../util/reply-error.ts';
import type { Json } from '../tree.ts';

export interface JsonPath {
  /** As it was written. */
  readonly text: string;
  /** It does not begin with `$`. Commands answer such a path with one value, not with a list of all matches. */
  readonly isLegacy: boolean;
  readonly isRoot: boolean;
  readonly steps: readonly Step[];
  /** Why it does not compile. Evaluating it throws this, since commands find a missing key before a bad path. */
  readonly error: ReplyError | undefined;
}

/** Each step leads from a value to some of its children, apart from `..`, which leads to it and all beneath it. */
export type Step =
  | { readonly kind: 'names'; readonly names: readonly string[] }
  | { readonly kind: 'indexes'; readonly indexes: readonly number[] }
  | { readonly kind: 'slice'; readonly start: number; readonly end: number; readonly stride: number }
  | { readonly kind: 'children'; readonly filter: Filter | undefined }
  | { readonly kind: 'descendants' };

export type Filter =
  | { readonly kind: 'or' | 'and'; readonly operands: readonly Filter[] }
  | { readonly kind: 'exists'; readonly term: Term }
  | { readonly kind: 'comparison'; readonly left: Term; readonly operator: Operator; readonly right: Term };

/** The longer ones come first, as a parser must try them. */
export const OPERATORS = ['>=', '<=', '==', '!=', '=~', '>', '<'] as const;
export type Operator = (typeof OPERATORS)[number];

export type Term =
  | { readonly kind: 'literal'; readonly value: Json }
  | { readonly kind: 'current' | 'root'; readonly steps: readonly Step[] };

/** Whether the step names one child, so that a path of such steps has at most one match. */
export function isSingular(step: Step): boolean {
  return (step.kind === 'names' && step.names.length === 1) || (step.kind === 'indexes' && step.indexes.length === 1);
}

/** Whether it may match one place more than once, as `[0,0]` and `..a..b` can. */
export function mayRepeat({ steps }: JsonPath): boolean {
  const isList = (step: Step): boolean => (step.kind === 'names' || step.kind === 'indexes') && !isSingular(step);
  return steps.some(isList) || steps.filter(({ kind }) => kind === 'descendants').length > 1;
}
