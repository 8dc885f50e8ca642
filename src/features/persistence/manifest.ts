/**
 * The list of an AOF's files, one to a line:
 *
 *     file appendonly.aof.2.base.rdb seq 2 type b
 *     file appendonly.aof.5.incr.aof seq 5 type i
 *
 * Fields that are not known, such as Redis 8's `startoffset`, are passed over. resplica adds notes, which to Redis are
 * comments:
 *
 *     # resplica-dbfilename "dump.rdb"
 *     # resplica-history 5f0c9a41d2e7:40,b81d03c6fa92:900
 */
import { toByteString, toText } from '../../util/bytes/slice.ts';
import { quote, splitWords } from '../../util/bytes/split-words.ts';
import { Damage } from './damage.ts';
import { formatLineage, LINEAGE_PROPERTY, type Lineage, parseLineage } from './history.ts';

const OWNER_NOTE = 'resplica-dbfilename';

/** A base holds the whole dataset, an increment the commands since. History is what a rewrite has yet to remove. */
export const PartType = { base: 'b', increment: 'i', history: 'h' } as const;

export interface Part {
  readonly name: string;
  readonly sequence: number;
  readonly type: string;
}

export interface Label {
  /** The `dbfilename`s whose AOF this is: the one that it was begun under, and any that CONFIG SET has put in its place. */
  readonly owners: readonly string[];
  readonly lineage: Lineage | undefined;
}

export const NO_LABEL: Label = { owners: [], lineage: undefined };

/** Takes a byte string. Throws Damage. */
export function parseManifest(text: string): Part[] {
  const parts: Part[] = [];
  let offset = 0;
  const fail = (cause: string): never => {
    throw new Damage(cause, offset);
  };
  for (const line of text.match(/[^\n]*\n|[^\n]+/g) ?? []) {
    if (!line.endsWith('\n')) fail('the last line is cut short');
    if (!line.startsWith('#')) {
      const part = parseLine(line) ?? fail('a line is not of the form "file <name> seq <number> type <b|i|h>"');
      const previous = parts.findLast(({ type }) => type === part.type);
      if (/[/\\]/.test(part.name)) fail('a file is named by a path');
      if (part.type === PartType.base && previous !== undefined) fail('there are two base files');
      if (part.type === PartType.increment && part.sequence <= (previous?.sequence ?? 0))
        fail('increments are out of order');
      parts.push(part);
    }
    offset += line.length;
  }
  return parts.length > 0 ? parts : fail('it lists no files');
}

export function parseLabel(text: string): Label {
  const lines = text.split('\n').map((line) => splitWords(line) ?? []);
  const notes = (name: string): string[] =>
    lines.filter((words) => words.length === 3 && words[0] === '#' && words[1] === name).map((words) => words[2]);
  return { owners: notes(OWNER_NOTE), lineage: parseLineage(notes(LINEAGE_PROPERTY)[0]) };
}

export function formatManifest(parts: readonly Part[], { owners, lineage }: Label): string {
  const lines = parts.map(({ name, sequence, type }) => {
    const bytes = toByteString(name);
    return `file ${/[^!-~]|["'\\]/.test(bytes) ? quote(bytes) : bytes} seq ${sequence} type ${type}\n`;
  });
  for (const owner of owners) lines.push(`# ${OWNER_NOTE} ${quote(owner)}\n`);
  if (lineage !== undefined) lines.push(`# ${LINEAGE_PROPERTY} ${formatLineage(lineage)}\n`);
  return lines.join('');
}

function parseLine(line: string): Part | undefined {
  const words = splitWords(line) ?? [];
  const fields = new Map<string, string>();
  for (let i = 0; i + 1 < words.length; i += 2) fields.set(words[i].toLowerCase(), words[i + 1]);
  const [name = '', sequence = '', type = ''] = ['file', 'seq', 'type'].map((field) => fields.get(field));
  const isValid = words.length % 2 === 0 && name !== '' && /^[1-9]\d{0,14}$/.test(sequence) && /^[bih]$/.test(type);
  return isValid ? { name: toText(name), sequence: Number(sequence), type } : undefined;
}
