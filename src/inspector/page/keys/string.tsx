import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { hex } from '../bytes.ts';
import { Bytes } from '../parts.tsx';
import { Draft } from './draft.tsx';

const HEX_COLUMNS = 16;
const MAX_INDENT = 32;
const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;

export function StringValue({ name, text, isWhole }: { name: string; text: string; isWhole: boolean }): VNode {
  const json = useMemo(() => (isWhole ? indented(text) : undefined), [text, isWhole]);
  const [chosen, setChosen] = useState('JSON');
  const [isEditing, setEditing] = useState(false);
  const styles = [...(json === undefined ? [] : ['JSON']), 'Text', 'Hex'];
  const style = styles.includes(chosen) ? chosen : 'Text';
  const body = useMemo(
    () => <Bytes of={style === 'Hex' ? dump(text) : style === 'JSON' ? (json as string) : text} keepsLines />,
    [text, style],
  );
  if (isEditing) {
    return (
      <Draft
        label="Value"
        bytes={text}
        hasLines
        words={(value) => ['SET', name, value, 'KEEPTTL']}
        onClose={() => setEditing(false)}
      />
    );
  }
  return (
    <>
      <div class="inline">
        <div class="segments">
          {styles.map((each) => (
            <button type="button" aria-pressed={each === style} onClick={() => setChosen(each)}>
              {each}
            </button>
          ))}
        </div>
        {isWhole && (
          <button type="button" class="end" onClick={() => setEditing(true)}>
            Edit
          </button>
        )}
      </div>
      <pre class="string">{text === '' ? <i class="muted">(empty)</i> : body}</pre>
    </>
  );
}

function dump(bytes: string): string {
  return Array.from({ length: Math.ceil(bytes.length / HEX_COLUMNS) }, (_, line) => {
    const row = bytes.slice(line * HEX_COLUMNS, (line + 1) * HEX_COLUMNS);
    const offset = (line * HEX_COLUMNS).toString(16).padStart(4, '0');
    return `${offset}  ${hex(row)
      .join(' ')
      .padEnd(3 * HEX_COLUMNS)} ${row.replace(/[^ -~]/g, '.')}`;
  }).join('\n');
}

/** Undefined unless it is a JSON object or array. The tokens stay as they are, since parsing would round numbers. */
function indented(bytes: string): string | undefined {
  try {
    if (!(JSON.parse(bytes) instanceof Object)) return undefined;
  } catch {
    return undefined;
  }
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`;
  const lay = (token: string): string => {
    if (token === '{' || token === '[') depth++;
    else if (token === '}' || token === ']') depth--;
    if (['{', '[', ','].includes(token)) return token + newLine();
    return token === ':' ? ': ' : token === '}' || token === ']' ? newLine() + token : token;
  };
  return (bytes.match(JSON_TOKEN) ?? []).map(lay).join('');
}
