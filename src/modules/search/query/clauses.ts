/** The clauses of a query that are not about words: tags, ranges, circles, vectors, and attributes. */
import type { Point } from '../../../structures/geohash.ts';
import { lowerCase, upperCase } from '../../../util/bytes/text.ts';
import { numberIn } from '../arguments.ts';
import { notSupported, searchError } from '../errors.ts';
import type { Field } from '../schema/schema.ts';
import { foldCase, unescaped } from '../text/tokenizer.ts';
import type { Token } from './lexer.ts';
import {
  type Bound,
  METRES,
  type Pattern,
  type QueryNode,
  type Radius,
  type Term,
  type VectorQuery,
} from './syntax.ts';
import { errorAt, type Tokens } from './tokens.ts';

export const EMPTY_NOT_INDEXED = searchError(
  'SYNTAX',
  'Use `INDEXEMPTY` in field creation in order to index and query for empty strings',
);
const LOWEST: Bound = { value: -Infinity, isExclusive: false };
const HIGHEST: Bound = { value: Infinity, isExclusive: false };
const TUNING = ['EF_RUNTIME', 'EPSILON', 'HYBRID_POLICY', 'BATCH_SIZE'];

/** After `@field:{`. Dialect 1 does not insist on the closing brace, and takes `| word` after it as another tag. */
export function readTags(tokens: Tokens, name: Token): QueryNode | undefined {
  const alternatives: (Term | Pattern)[] = [];
  do {
    alternatives.push(tokens.pattern() ?? { kind: 'term', text: readTag(tokens), isVerbatim: true });
    if (tokens.isDialect1) while (tokens.accept('}'));
  } while (tokens.accept('|'));
  if (!tokens.isDialect1) tokens.expect('}');
  const field = tokens.field(name, 'TAG');
  if (field === undefined) return undefined;
  if (!field.is.INDEXEMPTY && alternatives.some(({ text }) => text === '')) throw EMPTY_NOT_INDEXED;
  const { CASESENSITIVE } = field.is;
  const folded = alternatives.map((each) => (CASESENSITIVE ? each : { ...each, text: foldCase(each.text) }));
  return { kind: 'tags', field, alternatives: folded };
}

/** Several words are one tag, with a space between them. */
function readTag(tokens: Tokens): string {
  if (tokens.peek().kind === 'stop word') return tokens.next().text;
  const words = [tokens.word()];
  while (tokens.isAtWord || (words.length > 1 && tokens.peek().kind === 'stop word')) {
    words.push(tokens.isAtWord ? tokens.word() : tokens.next().text);
  }
  return unescaped(words.join(' '));
}

/** After `@field:[`. */
export function readBracketed(tokens: Tokens, name: Token): QueryNode | undefined {
  if (!tokens.isDialect1 && tokens.peek().kind === 'term') return readVectorRange(tokens, name);
  const min = tokens.bound();
  const max = !tokens.isDialect1 && !min.isExclusive && tokens.peek().kind === ']' ? min : tokens.bound();
  if (tokens.accept(']')) {
    const field = tokens.field(name, 'NUMERIC');
    return field && { kind: 'range', field, min, max };
  }
  const [radius, unit] = [tokens.number(), tokens.word()];
  tokens.expect(']');
  const field = tokens.field(name, 'GEO');
  return field && radiusNode(field, { longitude: min.value, latitude: max.value }, radius, unit);
}

export function radiusNode(field: Field, centre: Point, radius: number, unitName: string): Radius {
  const unit = lowerCase(unitName) as Radius['unit'];
  if (!Object.hasOwn(METRES, unit)) throw searchError('SYNTAX', 'Invalid GeoFilter unit');
  if (Math.abs(centre.longitude) > 180 || Math.abs(centre.latitude) > 90) {
    throw searchError('SYNTAX', 'Invalid GeoFilter lat/lon');
  }
  if (radius <= 0) throw searchError('SYNTAX', 'Invalid GeoFilter radius');
  return { kind: 'radius', field, centre, radius, unit };
}

/** `@price >= 10`, after the field. */
export function readComparison(tokens: Tokens, name: Token): QueryNode {
  const operator = tokens.next().text;
  const bound = { value: tokens.number(), isExclusive: operator.length === 1 };
  const field = tokens.field(name, 'NUMERIC') as Field;
  const min = operator.startsWith('<') ? LOWEST : bound;
  const range: QueryNode = { kind: 'range', field, min, max: operator.startsWith('>') ? HIGHEST : bound };
  return operator === '!=' ? { kind: 'not', children: [range] } : range;
}

/** After `ismissing(`. */
export function readMissing(tokens: Tokens): QueryNode {
  const name = tokens.expect('field');
  const field = tokens.field(name) as Field;
  tokens.expect(')');
  if (!field.is.INDEXMISSING) throw errorAt(name, "'ismissing' requires defining the field with 'INDEXMISSING'");
  return { kind: 'missing', field };
}

function readVectorRange(tokens: Tokens, name: Token): VectorQuery {
  if (['WITHIN', 'CONTAINS', 'INTERSECTS', 'DISJOINT'].some((word) => tokens.isKeyword(word)))
    throw notSupported('GEOSHAPE');
  if (!tokens.isKeyword('VECTOR_RANGE')) throw errorAt(tokens.peek(1));
  tokens.next();
  const node = readVector(tokens, 'within', tokens.number(), name);
  tokens.expect(']');
  return node;
}

/** After `=>[`: `KNN 10 @field $vector EF_RUNTIME 20 AS distance]`. */
export function readNearest(tokens: Tokens, filter: QueryNode | undefined): VectorQuery {
  if (!tokens.isKeyword('KNN')) throw errorAt(tokens.peek(), 'Syntax error: Expecting Vector Similarity command');
  tokens.next();
  const countToken = tokens.peek();
  const count = tokens.number();
  if (!Number.isInteger(count) || count < 0) throw errorAt(countToken);
  const node = readVector(tokens, 'nearest', count, tokens.expect('field'));
  while (tokens.peek().kind === 'term' && !tokens.isKeyword('AS')) node.tuning.push([tokens.word(), tokens.word()]);
  if (tokens.accept('term')) node.distanceName = tokens.word();
  tokens.expect(']');
  if (tokens.accept('=>')) readAttributes(tokens, node);
  node.distanceName ??= `__${node.field.name}_score`;
  if (filter !== undefined) node.children.push(filter);
  return node;
}

function readVector(tokens: Tokens, kind: VectorQuery['kind'], limit: number, name: Token): VectorQuery {
  const blobName = tokens.expect('parameter').text;
  const field = tokens.field(name, 'VECTOR') as Field;
  const blob = tokens.parameter(blobName);
  return { kind, field, limit, blob, blobName, distanceName: undefined, tuning: [], children: [] };
}

/** After `=>`: `{$weight: 2; $slop: 1}`. */
export function readAttributes(tokens: Tokens, node: QueryNode | undefined): void {
  tokens.expect('{');
  while (!tokens.accept('}')) {
    if (tokens.accept(';')) continue;
    const name = tokens.expect('parameter').text;
    tokens.expect(':');
    const value = tokens.word();
    if (tokens.peek().kind !== '}') tokens.expect(';');
    if (node !== undefined) setAttribute(node, name, value);
  }
}

function setAttribute(node: QueryNode, name: string, value: string): void {
  const invalid = (): never => {
    throw searchError('SYNTAX', `Invalid value (${value}) for \`${name}\``);
  };
  const number = numberIn(value) ?? Number.NaN;
  const flag = (): boolean => /^(true|1)$/i.test(value) || (/^(false|0)$/i.test(value) ? false : invalid());
  const attribute = upperCase(name);
  const isVector = node.kind === 'nearest' || node.kind === 'within';
  if (attribute === 'WEIGHT') node.weight = number >= 0 ? number : invalid();
  else if (attribute === 'SLOP')
    node.slop = number === -1 ? undefined : Number.isInteger(number) && number >= 0 ? number : invalid();
  else if (attribute === 'INORDER') node.isInOrder = flag();
  else if (attribute === 'PHONETIC') node.isPhonetic = flag();
  else if (isVector && TUNING.includes(attribute)) node.tuning.push([name, value]);
  else if (!isVector || attribute !== 'YIELD_DISTANCE_AS')
    throw searchError('OPTION_INVALID', `Invalid attribute ${name}`);
  else if (node.distanceName === undefined) node.distanceName = value || invalid();
  else
    throw searchError(
      'FIELD_DUP',
      `Distance field was specified twice for vector query: ${node.distanceName} and ${value}`,
    );
}
