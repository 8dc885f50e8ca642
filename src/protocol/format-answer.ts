/** Replies as redis-cli prints them, as byte strings. */
import { quote } from '../util/bytes/split-words.ts';
import { type Answer, itemsOf, textOf } from './answers.ts';

/** For a terminal, for a pipe, or for a program such as jq. */
export type Style = 'labelled' | 'raw' | 'json';

/** These answer with a report for people, which quoting would ruin. */
const REPORTS =
  /^(info|lolwut|client (list|info)|cluster (nodes|info)|memory (doctor|malloc-stats)|latency (doctor|graph)|debug htstats)\b/i;
const BULLETS: Readonly<Record<string, string>> = { set: '~', map: '#' };

export function format(answer: Answer, style: Style, command: readonly string[] = []): string {
  if (REPORTS.test(command.slice(0, 2).join(' '))) return bare(answer);
  if (style === 'labelled') return labelled(answer, '');
  return `${style === 'raw' ? bare(answer) : json(answer)}\n`;
}

function bare(answer: Answer): string {
  if (answer === null) return '';
  if (!('items' in answer)) {
    if (answer.type === 'boolean') return `(${answer.text === 't'})`;
    return answer.type === 'error' ? `${answer.text}\n` : answer.text;
  }
  if (answer.type !== 'map') return answer.items.map(bare).join('\n');
  return pairsOf(answer.items, (key, value) => `${bare(key)} ${bare(value)}`).join('\n');
}

/** The first line goes on where the caller's number ended; the others start with `indent`. */
function labelled(answer: Answer, indent: string): string {
  if (answer === null) return '(nil)\n';
  if (!('items' in answer)) {
    if (answer.type === 'bulk') return `${quote(answer.text)}\n`;
    if (['status', 'verbatim', 'boolean'].includes(answer.type)) return `${bare(answer)}\n`;
    return `(${answer.type}) ${answer.text}\n`;
  }
  const { type, items } = answer;
  if (items.length === 0) return `(empty ${type === 'map' ? 'hash' : type})\n`;
  const bullet = `${BULLETS[type] ?? ')'} `;
  const width = `${type === 'map' ? items.length / 2 : items.length}${bullet}`.length;
  const inner = indent + ' '.repeat(width);
  const entry = (key: Answer, value: Answer): string =>
    `${labelled(key, inner).slice(0, -1)} => ${isMultiLine(value) ? `\n${inner}` : ''}${labelled(value, inner)}`;
  const lines = type === 'map' ? pairsOf(items, entry) : items.map((item) => labelled(item, inner));
  return lines.map((line, i) => `${i + 1}${bullet}`.padStart(width) + line).join(indent);
}

function isMultiLine(answer: Answer): boolean {
  const items = itemsOf(answer) ?? [];
  return items.length > (answer?.type === 'map' ? 2 : 1) || items.some(isMultiLine);
}

/** As in redis-cli, an error is no JSON, so that whatever reads it fails too. */
function json(answer: Answer): string {
  if (answer === null) return 'null';
  if ('items' in answer) {
    if (answer.type !== 'map') return `[${answer.items.map(json).join()}]`;
    const name = (key: Answer): string => JSON.stringify(itemsOf(key) ? json(key) : textOf(key));
    return `{${pairsOf(answer.items, (key, value) => `${name(key)}:${json(value)}`).join()}}`;
  }
  const { type, text } = answer;
  if (type === 'boolean') return String(text === 't');
  if ((type === 'integer' || type === 'double') && Number.isFinite(Number(text))) return text;
  return `${type === 'error' ? 'error:' : ''}${JSON.stringify(text)}`;
}

function pairsOf(items: readonly Answer[], show: (key: Answer, value: Answer) => string): string[] {
  return Array.from({ length: items.length / 2 }, (_, i) => show(items[2 * i], items[2 * i + 1]));
}
