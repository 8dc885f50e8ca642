/** A cuckoo filter in RedisBloom's two formats: the module value of an RDB file, and the header of CF.SCANDUMP. */
import { check } from '../../../rdb/format.ts';
import type { ModuleReader, ModuleWriter } from '../../../rdb/module-format.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { Cuckoo, type CuckooHeader, MAX_TABLES } from './cuckoo.ts';

/** The offsets of the header's little-endian fields. */
const Head = { items: 0, buckets: 8, deletions: 16, tables: 24, bucketSize: 32, maxKicks: 34, expansion: 36 } as const;
export const HEADER_BYTES = 38;

const DAMAGED = 'a cuckoo filter is damaged, or larger than 512 MB';

export function saveCuckoo(writer: ModuleWriter, { shape, tableCount, itemCount, deletions, arrays }: Cuckoo): void {
  const { buckets, bucketSize, maxKicks, expansion } = shape;
  for (const field of [tableCount, buckets, itemCount, deletions, bucketSize, maxKicks, expansion]) {
    writer.unsigned(field);
  }
  for (const slots of arrays) {
    writer.unsigned(slots.length / bucketSize);
    writer.longString(Slice.of(slots));
  }
}

export function loadCuckoo(reader: ModuleReader): Cuckoo {
  const fields = Array.from({ length: 7 }, () => reader.unsigned());
  const [tableCount, buckets, itemCount, deletions, bucketSize, maxKicks, expansion] = fields;
  check(tableCount <= MAX_TABLES, DAMAGED);
  const contents = Array.from({ length: tableCount }, () => {
    const length = reader.unsigned() * bucketSize;
    const slots = reader.string();
    check(slots.length === length, DAMAGED);
    return slots;
  });
  const shape = { buckets, bucketSize, maxKicks, expansion };
  const cuckoo = Cuckoo.restore({ shape, tableCount, itemCount, deletions }, contents);
  check(cuckoo !== undefined, DAMAGED);
  return cuckoo;
}

export function encodeDumpHeader({ shape, tableCount, itemCount, deletions }: CuckooHeader): Slice {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeBigUInt64LE(BigInt(itemCount), Head.items);
  header.writeBigUInt64LE(BigInt(shape.buckets), Head.buckets);
  header.writeBigUInt64LE(BigInt(deletions), Head.deletions);
  header.writeBigUInt64LE(BigInt(tableCount), Head.tables);
  header.writeUInt16LE(shape.bucketSize, Head.bucketSize);
  header.writeUInt16LE(shape.maxKicks, Head.maxKicks);
  header.writeUInt16LE(shape.expansion, Head.expansion);
  return Slice.of(header);
}

/** The filter that a chunk of `HEADER_BYTES` describes, with all its slots free. Undefined if it is not a sound one. */
export function decodeDumpHeader(chunk: Slice): Cuckoo | undefined {
  const header = chunk.view();
  const long = (offset: number): number => Number(header.readBigUInt64LE(offset));
  return Cuckoo.restore({
    shape: {
      buckets: long(Head.buckets),
      bucketSize: header.readUInt16LE(Head.bucketSize),
      maxKicks: header.readUInt16LE(Head.maxKicks),
      expansion: header.readUInt16LE(Head.expansion),
    },
    tableCount: long(Head.tables),
    itemCount: long(Head.items),
    deletions: long(Head.deletions),
  });
}
