/** The value type: a cuckoo filter at a key. */
import { ModuleValue, type TaggedForm } from '../../../rdb/module-value.ts';
import type { Digest } from '../../../store/digest.ts';
import { asBytes, asInteger, asItems, asRecord, checkPlain, type Plain } from '../../../store/plain.ts';
import type { Resources, ValueView } from '../../../store/value.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { Cuckoo, type CuckooView, type InsertOutcome } from './cuckoo.ts';
import { encodeDumpHeader, loadCuckoo, saveCuckoo } from './rdb.ts';

/** What the objects of a filter and of each table take. */
const FILTER_OBJECT_BYTES = 320;
const TABLE_OBJECT_BYTES = 300;

const PLAIN_FIELDS = ['buckets', 'bucketSize', 'maxKicks', 'expansion', 'itemCount', 'deletions', 'tables'] as const;

export interface CuckooFilterView extends ValueView {
  readonly cuckoo: CuckooView;
}

export class CuckooFilter extends ModuleValue {
  static readonly typeName = 'MBbloomCF';
  static readonly refusesCopy = true;
  static readonly rdb: TaggedForm<CuckooFilter> = {
    version: 4,
    save: (writer, filter) => saveCuckoo(writer, filter.structure),
    load: (reader, resources) => new CuckooFilter(resources, loadCuckoo(reader)),
  };

  declare readonly view: CuckooFilterView;

  constructor(
    resources: Resources,
    private readonly structure: Cuckoo,
  ) {
    super(resources);
    this.account(this.memoryUsage);
  }

  /** A filter does not keep its items, so the form is its shape, its counts, and the bytes of its `tables`. */
  static fromPlain(resources: Resources, plain: unknown): CuckooFilter {
    const record = asRecord(plain, 'a cuckoo filter', PLAIN_FIELDS);
    const [buckets, bucketSize, maxKicks, expansion, itemCount, deletions] = PLAIN_FIELDS.slice(0, -1).map((name) =>
      asInteger(record[name], name),
    );
    const contents = asItems(record.tables, 'tables').map((table) => asBytes(table, 'a table'));
    const shape = { buckets, bucketSize, maxKicks, expansion };
    const cuckoo = Cuckoo.restore({ shape, tableCount: contents.length, itemCount, deletions }, contents);
    checkPlain(cuckoo !== undefined, 'a cuckoo filter', 'consistent, and no larger than 512 MB');
    return new CuckooFilter(resources, cuckoo);
  }

  get cuckoo(): CuckooView {
    return this.structure;
  }

  get memoryUsage(): number {
    return FILTER_OBJECT_BYTES + this.structure.tableCount * TABLE_OBJECT_BYTES + this.structure.byteLength;
  }

  insert(item: Slice): InsertOutcome {
    const outcome = this.structure.insert(item);
    if (outcome === 'added') this.noteChange();
    return outcome;
  }

  delete(item: Slice): boolean {
    const wasThere = this.structure.delete(item);
    if (wasThere) this.noteChange();
    return wasThere;
  }

  compact(): void {
    this.structure.compact('every table');
    this.noteChange();
  }

  /** Replaces slots with those from a dump. They must fit in `cuckoo.restOfTable(offset)`. */
  overwrite(offset: number, bytes: Slice): void {
    const { buffer, start } = this.structure.restOfTable(offset);
    bytes.copyTo(buffer, start);
    this.noteChange();
  }

  clone(): CuckooFilter {
    const { structure } = this;
    return new CuckooFilter(this.resources, Cuckoo.restore(structure, structure.arrays.map(Slice.of)) as Cuckoo);
  }

  digest(digest: Digest): void {
    digest.append(encodeDumpHeader(this.structure));
    for (const slots of this.structure.arrays) digest.append(Slice.of(slots));
  }

  toPlain(): Plain {
    const { shape, itemCount, deletions, arrays } = this.structure;
    return { ...shape, itemCount, deletions, tables: arrays.map((slots) => Buffer.from(slots)) };
  }

  private noteChange(): void {
    this.changes++;
    this.account(this.memoryUsage);
  }
}
