/** The commands by which each type is edited. All the words are byte strings. */
import type { Words } from '../context.ts';
import type { FormSpec } from '../parts.tsx';

export interface KeyForm extends FormSpec {
  words(key: string, values: Words): Words;
}

export interface Editor {
  readonly name: string;
  /** The first can also make the key, unless `create` does. */
  readonly forms: readonly KeyForm[];
  readonly create?: KeyForm;
  /** The column that names a row in commands. */
  readonly identity?: number;
  /** The column that can be changed in place. */
  readonly change?: { readonly column: number; words(key: string, identity: string, value: string): Words };
  remove?(key: string, identity: string): Words[];
}

const form = (action: string, command: string, ...fields: string[]): KeyForm => ({
  action,
  fields,
  words: (key, values) => [command, key, ...values],
});
const question = (action: string, command: string, field: string): KeyForm => ({
  ...form(action, command, field),
  isQuestion: true,
});
const removing =
  (command: string) =>
  (key: string, identity: string): Words[] => [[command, key, identity]];
const changing = (column: number, command: string): NonNullable<Editor['change']> => ({
  column,
  words: (key, identity, value) => [command, key, identity, value],
});

/** By the `form` of a value's page. */
export const EDITORS: Readonly<Record<string, Editor>> = {
  string: { name: 'String', forms: [], create: form('Add', 'SET', 'Value?') },
  hash: {
    name: 'Hash',
    forms: [form('Add field', 'HSET', 'Field', 'Value?')],
    change: changing(1, 'HSET'),
    remove: removing('HDEL'),
  },
  list: {
    name: 'List',
    forms: [form('Append', 'RPUSH', 'Element?')],
    change: changing(1, 'LSET'),
    // No command removes by index, so the element is first made unlike any other.
    remove(key, index) {
      const marker = `removed ${crypto.getRandomValues(new Uint32Array(4))}`;
      return [
        ['LSET', key, index, marker],
        ['LREM', key, '1', marker],
      ];
    },
  },
  set: { name: 'Set', forms: [form('Add member', 'SADD', 'Member?')], remove: removing('SREM') },
  zset: {
    name: 'Sorted set',
    forms: [
      {
        action: 'Add member',
        fields: ['Member', 'Score'],
        words: (key, [member, score]) => ['ZADD', key, score, member],
      },
    ],
    identity: 1,
    change: { column: 2, words: (key, member, score) => ['ZADD', key, score, member] },
    remove: removing('ZREM'),
  },
  stream: {
    name: 'Stream',
    forms: [{ action: 'Add entry', fields: ['Field', 'Value?'], words: (key, pair) => ['XADD', key, '*', ...pair] }],
    remove: removing('XDEL'),
  },
  'ReJSON-RL': {
    name: 'JSON',
    forms: [form('Set', 'JSON.SET', '$.path', 'JSON')],
    create: { action: 'Add', fields: ['JSON'], words: (key, [json]) => ['JSON.SET', key, '$', json] },
  },
  'TSDB-TYPE': {
    name: 'Time series',
    forms: [
      {
        action: 'Add sample',
        fields: ['Timestamp?', 'Value'],
        words: (key, [at, value]) => ['TS.ADD', key, at || '*', value],
      },
    ],
    change: { column: 1, words: (key, at, value) => ['TS.ADD', key, at, value, 'ON_DUPLICATE', 'LAST'] },
    remove: (key, at) => [['TS.DEL', key, at, at]],
  },
  array: {
    name: 'Array',
    forms: [form('Set', 'ARSET', 'Index', 'Element?')],
    change: changing(1, 'ARSET'),
    remove: removing('ARDEL'),
  },
  vectorset: {
    name: 'Vector set',
    forms: [
      {
        action: 'Add vector',
        fields: ['Element', 'Numbers'],
        words(key, [element, text]) {
          const numbers = text.match(/[^\s,[\]]+/g) ?? [];
          return ['VADD', key, 'VALUES', String(numbers.length), ...numbers, element];
        },
      },
      {
        action: 'Find similar',
        fields: ['Element'],
        isQuestion: true,
        words: (key, [name]) => ['VSIM', key, 'ELE', name],
      },
    ],
    change: changing(2, 'VSETATTR'),
    remove: removing('VREM'),
  },
  hyperloglog: { name: 'HyperLogLog', forms: [form('Add element', 'PFADD', 'Element')] },
  'MBbloom--': {
    name: 'Bloom filter',
    forms: [form('Add item', 'BF.ADD', 'Item'), question('May it be there?', 'BF.EXISTS', 'Item')],
  },
  MBbloomCF: {
    name: 'Cuckoo filter',
    forms: [
      form('Add item', 'CF.ADD', 'Item'),
      form('Remove item', 'CF.DEL', 'Item'),
      question('Count', 'CF.COUNT', 'Item'),
    ],
  },
  'CMSk-TYPE': {
    name: 'Count-min sketch',
    forms: [form('Increment', 'CMS.INCRBY', 'Item', 'Amount'), question('Count', 'CMS.QUERY', 'Item')],
    create: form('Add', 'CMS.INITBYDIM', 'Width', 'Depth'),
  },
  'TopK-TYPE': {
    name: 'Top-K',
    forms: [form('Add item', 'TOPK.ADD', 'Item')],
    create: form('Add', 'TOPK.RESERVE', 'K'),
  },
  'TDIS-TYPE': {
    name: 't-digest',
    forms: [form('Add value', 'TDIGEST.ADD', 'Value'), question('Value at', 'TDIGEST.QUANTILE', 'Quantile, 0 to 1')],
    create: form('Add', 'TDIGEST.CREATE'),
  },
  trietype0: {
    name: 'Suggestions',
    forms: [form('Add suggestion', 'FT.SUGADD', 'Suggestion', 'Score')],
    remove: removing('FT.SUGDEL'),
  },
};
