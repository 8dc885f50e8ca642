/** The replies of FT.SEARCH and FT.AGGREGATE. RESP2 has a count and then the results; RESP3 names each part. */
import type { Reply } from '../../../protocol/reply.ts';
import { asSlice } from '../../../structures/listpack-format.ts';
import type { Cells } from '../aggregation/cursors.ts';
import type { Column, Row } from '../aggregation/rows.ts';
import { expanded, Selection, type Value, writeValue } from '../aggregation/values.ts';
import { HashSource } from '../indexes/sources.ts';
import { Path } from '../schema/schema.ts';

const ROOT = new Path('$');

export interface Summary {
  readonly total: number;
  readonly isExpanded: boolean;
  readonly warning: string | undefined;
}

/** In RESP2 each result is `parts` elements of one flat array. */
export function writeResults<T>(
  reply: Reply,
  { total, isExpanded, warning }: Summary,
  results: readonly T[],
  parts: number,
  writeParts: (result: T) => void,
): void {
  if (reply.protocol === 2) {
    reply.array(1 + results.length * parts);
    reply.integer(total);
    for (const result of results) writeParts(result);
    return;
  }
  reply.map(5);
  reply.status('attributes');
  reply.array(0);
  reply.status('format');
  reply.status(isExpanded ? 'EXPAND' : 'STRING');
  reply.status('results');
  reply.array(results.length);
  for (const result of results) {
    reply.map(parts + 1);
    writeParts(result);
    reply.status('values');
    reply.array(0);
  }
  reply.status('total_results');
  reply.integer(total);
  reply.status('warning');
  reply.array(warning === undefined ? 0 : 1);
  if (warning !== undefined) reply.status(warning);
}

export function label(reply: Reply, name: string): void {
  if (reply.protocol === 3) reply.status(name);
}

export function writeCells(reply: Reply, cells: Cells, isExpanded: boolean): void {
  label(reply, 'extra_attributes');
  reply.map(cells.length / 2);
  for (const cell of cells) writeValue(reply, cell, isExpanded);
}

/** Which of a row's values the reply has. */
export class Projection {
  private readonly columns: readonly Column[];
  /** The columns' names, as those of a hash's fields. */
  private readonly paths: readonly Path[];

  /** `whole` adds all of the document: a hash's fields, or the JSON text as `$`. */
  constructor(
    columns: Iterable<Column>,
    private readonly whole: { readonly wantsAll: boolean } | undefined,
    private readonly isExpanded: boolean,
  ) {
    this.columns = [...columns].filter(({ isHidden }) => !isHidden);
    this.paths = whole ? this.columns.map(({ name }) => new Path(name)) : [];
  }

  /** They share nothing with the document, so they may outlast the command. */
  cellsOf(row: Row): Value[] {
    const { schema } = row.index;
    const source = this.whole && row.source;
    const cells: Value[] = [];
    const add = (name: string, value: Value | undefined): void => {
      if (value !== undefined && !(row.id > 0 && schema.isControlField(name))) cells.push(name, this.detached(value));
    };
    for (let i = 0; i < this.columns.length; i++) {
      const { name, read, isStored } = this.columns[i];
      const asWritten = isStored && source instanceof HashSource ? source.load(this.paths[i]) : undefined;
      add(name, asWritten ?? read(row));
    }
    if (source instanceof HashSource) {
      source.hash.forEach((field, value) => {
        const name = field.toString();
        if (!this.hasColumn(name)) add(name, value.toString());
      });
    } else if (this.whole !== undefined && !this.hasColumn(ROOT.text)) {
      add(ROOT.text, source?.load(ROOT, this.whole.wantsAll));
    }
    return cells;
  }

  /** As `writeCells` of `cellsOf`. A hash goes from its bytes to the reply's, with no string between. */
  write(reply: Reply, row: Row): void {
    const source = this.whole && !row.index.schema.hasControlFields ? row.source : undefined;
    if (!(source instanceof HashSource)) {
      writeCells(reply, this.cellsOf(row), this.isExpanded);
      return;
    }
    const { columns, paths } = this;
    label(reply, 'extra_attributes');
    reply.counted('map', () => {
      let count = 0;
      columns.forEach(({ read, isStored }, i) => {
        const asWritten = isStored ? source.hash.get(paths[i].bytes) : undefined;
        const value = asWritten === undefined ? read(row) : null;
        if (value === undefined) return;
        reply.bulk(paths[i].bytes);
        if (asWritten === undefined) writeValue(reply, value, false);
        else reply.bulk(asWritten);
        count++;
      });
      source.hash.forEach((field, value) => {
        for (const { bytes } of paths) if (bytes.equals(asSlice(field))) return;
        reply.bulk(field);
        reply.bulk(value);
        count++;
      });
      return count;
    });
  }

  private hasColumn(name: string): boolean {
    return this.paths.some(({ text }) => text === name);
  }

  private detached(value: Value): Value {
    if (!(value instanceof Selection)) return value;
    return this.isExpanded ? value.matches.map(expanded) : String(value);
  }
}
