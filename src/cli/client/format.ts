/** Replies as redis-cli prints them, as byte strings. */
import { quote } from '../../util/bytes/split-words.ts';
import type { Answer } from './link.ts';

/** These answer with a report for people, which quoting would ruin. */
const REPORTS =
  /^(info|lolwut|client (list|info)|cluster (nodes|info)|memory (doctor|malloc-stats)|latency (doctor|graph)|debug htstats)\b/i;

export function format(answer: Answer, isRaw: boolean, command: readonly string[] = []): string {
  if (REPORTS.test(command.slice(0, 2).join(' '))) return bare(answer);
  return isRaw ? `${bare(answer)}\n` : labelled(answer, '');
}

function bare(answer: Answer): string {
  if (answer === null) return '';
  if (Array.isArray(answer)) return answer.map(bare).join('\n');
  return answer.type === 'error' ? `${answer.text}\n` : answer.text;
}

/** The first line goes on where the caller's number ended; the others start with `indent`. */
function labelled(answer: Answer, indent: string): string {
  if (answer === null) return '(nil)\n';
  if (!Array.isArray(answer)) {
    if (answer.type === 'bulk') return `${quote(answer.text)}\n`;
    return answer.type === 'status' ? `${answer.text}\n` : `(${answer.type}) ${answer.text}\n`;
  }
  if (answer.length === 0) return '(empty array)\n';
  const width = `${answer.length}) `.length;
  const inner = indent + ' '.repeat(width);
  return answer.map((item, i) => `${i + 1}) `.padStart(width) + labelled(item, inner)).join(indent);
}
