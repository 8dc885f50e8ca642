/** INFO's `name:value` lines. Monitors ask again and again, and few values change, so only those lines are made anew. */
import type { Engine, InfoFields } from '../../engine/engine.ts';
import { oneLine } from '../../protocol/reply.ts';

type FieldValue = InfoFields[string];

export class InfoTexts {
  private readonly bySection = new Map<string, Passage[]>();

  constructor(private readonly engine: Engine) {}

  /** Each feature gives its own lines. */
  linesIn(section: string): string {
    const { engine, bySection } = this;
    let passages = bySection.get(section);
    if (passages === undefined) {
      passages = engine.features.flatMap(({ info }) => (info?.[section] ? [new Passage(info[section])] : []));
      bySection.set(section, passages);
    }
    let text = '';
    for (const passage of passages) text += passage.update(engine);
    return text;
  }
}

/** One feature's part of a section, as it was last written. */
class Passage {
  private readonly names: string[] = [];
  private readonly values: FieldValue[] = [];
  private readonly lines: string[] = [];
  private text = '';

  constructor(private readonly fieldsOf: (engine: Engine) => InfoFields) {}

  update(engine: Engine): string {
    const { names, values, lines } = this;
    const fields = this.fieldsOf(engine);
    let count = 0;
    let isStale = false;
    for (const name in fields) {
      const value = fields[name];
      if (names[count] !== name || values[count] !== value) {
        names[count] = name;
        values[count] = value;
        lines[count] = lineOf(name, value);
        isStale = true;
      }
      count++;
    }
    if (isStale || count < lines.length) {
      names.length = values.length = lines.length = count;
      this.text = lines.join('');
    }
    return this.text;
  }
}

export function linesOf(fields: InfoFields): string {
  return Object.entries(fields)
    .map(([name, value]) => lineOf(name, value))
    .join('');
}

/** A name may hold a client's text too, such as an error's code. */
function lineOf(name: string, value: FieldValue): string {
  return `${oneLine(name)}:${typeof value === 'string' ? oneLine(value) : value}\r\n`;
}
