/**
 * *Query expansion*: each word becomes an OR of itself and the other terms under which a document may have it. That is
 * the query's half of what text-analysis.ts does to documents.
 */
import { badQuery } from '../errors.ts';
import type { Field, Schema } from '../schema/schema.ts';
import { type Language, Mark, soundOf } from '../text/languages.ts';
import type { QueryNode, Term } from './syntax.ts';

export const EXPANDERS = ['DEFAULT', 'SBSTEM', 'SYNONYM', 'PHONETIC'] as const;

export interface ExpansionOptions {
  readonly schema: Schema;
  readonly language: Language;
  readonly expander: (typeof EXPANDERS)[number];
}

export function expand(node: QueryNode, options: ExpansionOptions, isPhonetic = node.isPhonetic): QueryNode {
  if (node.kind === 'term') return node.isVerbatim || node.text === '' ? node : expandTerm(node, options, isPhonetic);
  if ('children' in node)
    node.children = node.children.map((each) => expand(each, options, each.isPhonetic ?? isPhonetic));
  return node;
}

function expandTerm(node: Term, { schema, language, expander }: ExpansionOptions, isPhonetic?: boolean): QueryNode {
  const { text, fields } = node;
  const uses = (kind: typeof expander): boolean => expander === kind || expander === 'DEFAULT';
  const expansion = (term: string, scope = fields): Term => ({
    kind: 'term',
    text: term,
    isVerbatim: true,
    isExpansion: true,
    fields: scope,
  });
  const children: QueryNode[] = [node];
  if (uses('SYNONYM'))
    for (const group of schema.synonyms.get(text) ?? []) children.push(expansion(Mark.synonym + group));

  const hasSounds = (fields ?? schema.textFields).some(({ is }) => is.PHONETIC);
  if (isPhonetic !== undefined && !hasSounds) throw badQuery('field does not support phonetics');
  const sound = uses('PHONETIC') && (isPhonetic ?? hasSounds) ? soundOf(text) : undefined;
  if (sound !== undefined) children.push(expansion(sound));

  const stemmed: readonly Field[] | undefined = fields?.filter(({ is }) => !is.NOSTEM);
  if (language.isSegmented) {
    const words: QueryNode[] = [];
    language.tokenize(text, (word) => void words.push(expansion(word)));
    if (words.length > 1) children.push({ kind: 'and', children: words, fields });
  } else if (uses('SBSTEM') && stemmed?.length !== 0) {
    const stem = language.stem(text);
    children.push(expansion(Mark.stem + stem, stemmed));
    if (stem !== text) children.push(expansion(stem, stemmed));
  }
  return children.length === 1 ? node : { kind: 'or', children, fields };
}
