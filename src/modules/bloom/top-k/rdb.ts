/**
 * A Top-K in RedisBloom's format: its shape, its buckets, its heap as an array of C structs, and then each place's
 * item with a zero byte after it.
 */
import { check } from '../../../rdb/format.ts';
import type { ModuleReader, ModuleWriter } from '../../../rdb/module-format.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { MAX_BYTES } from '../limits.ts';
import { BUCKET_BYTES, fingerprintOf, HeavyKeeper, type KeeperShape } from './heavy-keeper.ts';
import { Leaders, type Standing } from './leaders.ts';

/** The leaders live on the JavaScript heap, and are saved in one step. */
const MAX_K = 1_000_000;

/** The offsets in a place's struct. Between the length and the count is a pointer, which means nothing in a file. */
const Place = { fingerprint: 0, length: 4, count: 16, padding: 20, end: 24 } as const;

export interface TopKParts {
  readonly keeper: HeavyKeeper;
  readonly leaders: Leaders;
}

export function fits(k: number, { width, depth }: KeeperShape): boolean {
  return k <= MAX_K && width * depth * BUCKET_BYTES <= MAX_BYTES;
}

export function isSound(k: number, shape: KeeperShape, { length }: Slice): boolean {
  const { width, depth, decay } = shape;
  return k > 0 && decay > 0 && decay <= 1 && length > 0 && length === width * depth * BUCKET_BYTES && fits(k, shape);
}

/** The generator's state goes into the first struct's padding, which RedisBloom never reads. */
export function saveTopK(writer: ModuleWriter, { keeper, leaders: { k, standings } }: TopKParts): void {
  for (const field of [k, keeper.shape.width, keeper.shape.depth]) writer.unsigned(field);
  writer.double(keeper.shape.decay);
  writer.longString(keeper.bytes);
  const places = Buffer.alloc(k * Place.end);
  places.writeInt32LE(keeper.seed, Place.padding);
  standings.forEach(({ item, count }, i) => {
    if (item === undefined) return;
    places.writeUInt32LE(fingerprintOf(Slice.from(item)), i * Place.end + Place.fingerprint);
    places.writeUInt32LE(item.length, i * Place.end + Place.length);
    places.writeUInt32LE(count, i * Place.end + Place.count);
  });
  writer.string(Slice.of(places));
  for (const { item = '' } of standings) writer.string(`${item}\0`);
}

export function loadTopK(reader: ModuleReader): TopKParts {
  const k = reader.unsigned();
  const shape = { width: reader.unsigned(), depth: reader.unsigned(), decay: reader.double() };
  const buckets = reader.string();
  const places = reader.string().view();
  check(isSound(k, shape, buckets) && places.length === k * Place.end, 'a Top-K is damaged, or too large');
  const standings = Array.from({ length: k }, (_, i): Standing => {
    const item = reader.string().toString().slice(0, -1);
    const isVacant = item === '' && places.readUInt32LE(i * Place.end + Place.fingerprint) === 0;
    return { item: isVacant ? undefined : item, count: places.readUInt32LE(i * Place.end + Place.count) };
  });
  const keeper = new HeavyKeeper(shape, places.readInt32LE(Place.padding), buckets);
  return { keeper, leaders: new Leaders(k, standings) };
}
