/** Never run. Each marked line is an edit through a read, and must not compile. The others must. */
import { BloomFilter } from '../../../src/modules/bloom/bloom-filter/bloom-filter.ts';
import type { Database } from '../../../src/store/database.ts';
import type { StoredKey } from '../../../src/store/stored-key.ts';
import type { View } from '../../../src/store/value.ts';
import { Hash } from '../../../src/store/values/hash.ts';
import { List } from '../../../src/store/values/list.ts';
import { SetValue } from '../../../src/store/values/set.ts';
import { SortedSet } from '../../../src/store/values/sorted-set.ts';
import { Stream } from '../../../src/store/values/stream.ts';
import { MIN_ID } from '../../../src/structures/stream-id.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import type { DeepReadonly } from '../../../src/util/deep-readonly.ts';
import { Stack } from '../../support/toy-module.ts';

export function throughRead(db: Database, word: Slice): void {
  db.read(word, Hash)?.get(word);
  db.update(word, Hash, [], (hash) => hash.delete(word));
  // @ts-expect-error
  db.read(word, Hash)?.delete(word);
  // @ts-expect-error
  db.read(word, Hash)?.index;
  // @ts-expect-error
  db.read(word, List)?.drop('LEFT', 1);
  // @ts-expect-error
  db.read(word, List)?.blocks();
  // @ts-expect-error
  db.read(word, SetValue)?.add(word);
  // @ts-expect-error
  db.read(word, SortedSet)?.set(word, 1);
  // @ts-expect-error
  db.read(word, Stream)?.delete(MIN_ID);
  db.read(word, BloomFilter)?.bloom.has(word);
  // @ts-expect-error
  db.read(word, BloomFilter)?.bloom.add(word);
  // @ts-expect-error
  db.read(word, Stack)?.numbers.push(1);
}

export function throughLookup(db: Database, word: Slice): void {
  const value = db.lookup(word)?.value;
  if (value instanceof Hash) value.get(word);
  // @ts-expect-error
  if (value instanceof Hash) value.delete(word);
  // @ts-expect-error
  if (value instanceof List) value.drop('LEFT', 1);
  // @ts-expect-error
  if (value instanceof SetValue) value.add(word);
  // @ts-expect-error
  if (value instanceof SortedSet) value.set(word, 1);
  // @ts-expect-error
  if (value instanceof Stream) value.delete(MIN_ID);
  // @ts-expect-error
  if (value instanceof BloomFilter) value.add(word);
  // @ts-expect-error
  if (!(value instanceof Slice)) value?.dispose();
}

export function throughWalks(db: Database, word: Slice): void {
  const read = ({ value }: StoredKey) => void (value instanceof Hash && value.get(word));
  db.scan(0, read);
  // @ts-expect-error
  db.scan(0, ({ value }) => void (value instanceof Hash && value.delete(word)));
  // @ts-expect-error
  db.forEach(({ value }) => void (value instanceof Hash && value.delete(word)));
}

export function insideStream(stream: View<Stream>): void {
  // @ts-expect-error
  stream.lastId = MIN_ID;
  // @ts-expect-error
  stream.log.first()?.block;
  // @ts-expect-error
  stream.idempotency.producers.get('producer')?.delete('iid');
  for (const group of stream.groups.values()) {
    // @ts-expect-error
    group.acknowledge(MIN_ID);
    // @ts-expect-error
    group.pending.clear();
    // @ts-expect-error
    group.consumers.delete('consumer');
    for (const entry of group.pending.values()) {
      // @ts-expect-error
      entry.deliveries = 0;
      // @ts-expect-error
      entry.owner?.pending.clear();
    }
  }
}

export function insideBloomFilter({ bloom }: View<BloomFilter>): void {
  // @ts-expect-error
  bloom.layers.pop();
  // @ts-expect-error
  bloom.layers[0].count = 0;
  // @ts-expect-error
  bloom.layers[0].bits[0] = 0;
  // @ts-expect-error
  bloom.layers[0].bits.fill(0);
}

type Tree = number | Tree[] | Map<string, Tree>;

export function insideTree(root: DeepReadonly<{ members: Map<string, Tree[]> }>): void {
  root.members.get('name')?.at(0);
  // @ts-expect-error
  root.members.delete('name');
  // @ts-expect-error
  root.members.get('name')?.push(1);
  const child = root.members.get('name')?.[0];
  if (typeof child !== 'object') return;
  // @ts-expect-error
  if ('size' in child) child.clear();
  // @ts-expect-error
  else child.pop();
}
