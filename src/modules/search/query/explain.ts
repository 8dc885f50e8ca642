/** A query's tree as FT.EXPLAIN prints it. */
import { formatNumber } from '../aggregation/values.ts';
import { childrenOf, type QueryNode, type VectorQuery } from './syntax.ts';

const OPENINGS = { and: 'INTERSECT {', phrase: 'EXACT {', or: 'UNION {', not: 'NOT{', optional: 'OPTIONAL{' };
const fixed = (value: number): string => formatNumber(value, 'f', 6);
const general = (value: number): string => formatNumber(value, 'g', 6);

export function explain(node: QueryNode, indent = ''): string {
  const { fields, kind } = node;
  const names = fields?.toSorted((a, b) => a.textId - b.textId).map(({ name }) => name);
  const scope = names === undefined || kind === 'range' || kind === 'radius' ? '' : `@${names.join('|') || 'NULL'}:`;
  return `${indent}${scope}${describe(node, indent)}${attributesOf(node)}\n`;
}

function describe(node: QueryNode, indent: string): string {
  const block = (opening: string, children: readonly QueryNode[]): string =>
    `${opening}\n${children.map((child) => explain(child, `${indent}  `)).join('')}${indent}}`;
  switch (node.kind) {
    case 'term':
      return `${node.text || '""'}${node.isExpansion ? '(expanded)' : ''}`;
    case 'prefix':
      return `PREFIX{${node.text}*}`;
    case 'suffix':
      return `SUFFIX{*${node.text}}`;
    case 'infix':
      return `INFIX{*${node.text}*}`;
    case 'wildcard':
    case 'fuzzy':
      return `${node.kind.toUpperCase()}{${node.text}}`;
    case 'tags':
      return block(`TAG:@${node.field.name} {`, node.alternatives);
    case 'range': {
      const [above, below] = [node.min, node.max].map(({ isExclusive }) => (isExclusive ? '<' : '<='));
      return `NUMERIC {${fixed(node.min.value)} ${above} @${node.field.name} ${below} ${fixed(node.max.value)}}`;
    }
    case 'radius': {
      const { field, centre, radius, unit } = node;
      return `GEO ${field.name}:{${fixed(centre.longitude)},${fixed(centre.latitude)} --> ${fixed(radius)} ${unit}}`;
    }
    case 'nearest':
    case 'within':
      return `${node.children.length > 0 ? `${block('VECTOR {', node.children)} => {` : 'VECTOR {'}${describeVectors(node)}}`;
    case 'missing':
      return `ISMISSING{${node.field.name}}`;
    case 'keys':
      return `IDS {${node.keys.join(',')}}`;
    case 'everything':
      return '<WILDCARD>';
    case 'nothing':
      return '<empty>';
    default:
      return block(OPENINGS[node.kind], childrenOf(node));
  }
}

function describeVectors({ kind, limit, blobName, field, tuning, distanceName }: VectorQuery): string {
  const what =
    kind === 'nearest'
      ? `K=${limit} nearest vectors to`
      : `Vectors that are within ${general(limit)} distance radius from`;
  return [
    `${what} \`$${blobName}\` in vector index associated with field @${field.name}`,
    ...tuning.map(([name, value]) => `${name} = ${value}`),
    ...(distanceName === undefined ? [] : [`yields distance as \`${distanceName}\``]),
  ].join(', ');
}

function attributesOf({ kind, weight = 1, slop, isInOrder = false }: QueryNode): string {
  const shown = weight === 1 ? [] : [`$weight: ${general(weight)};`];
  if (kind === 'term') return shown.length > 0 ? ` => {${shown}}` : '';
  if (slop !== undefined) shown.push(`$slop: ${slop};`);
  if (slop !== undefined || isInOrder) shown.push(`$inorder: ${isInOrder};`);
  return shown.length > 0 ? ` => { ${shown.join(' ')} }` : '';
}
