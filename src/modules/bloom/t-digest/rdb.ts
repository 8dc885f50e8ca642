/** A t-digest in RedisBloom's format: a header, the centroids' means, and their weights. It has no place for a buffer. */
import { check } from '../../../rdb/format.ts';
import type { ModuleReader, ModuleWriter } from '../../../rdb/module-format.ts';
import { Centroids } from './centroids.ts';
import { isSound, MergingDigest } from './merging-digest.ts';

const DAMAGED = 'a t-digest is damaged, or its compression is too high';

export function saveDigest(writer: ModuleWriter, digest: MergingDigest): void {
  const { means, weights, total } = digest.summarize();
  writer.double(digest.compression);
  writer.double(total === 0 ? Number.MAX_VALUE : digest.min);
  writer.double(total === 0 ? -Number.MAX_VALUE : digest.max);
  for (const field of [digest.capacity, means.length, 0, digest.progress.merges]) writer.signed(field);
  for (const fields of [[total, 0], means, weights]) for (const field of fields) writer.double(field);
}

export function loadDigest(reader: ModuleReader): MergingDigest {
  const [compression, min] = Array.from({ length: 3 }, () => reader.double());
  const [capacity, length, , merges] = Array.from({ length: 4 }, () => reader.unsigned());
  const [, bufferedWeight] = Array.from({ length: 2 }, () => reader.double());
  check(length <= capacity, DAMAGED);
  const means = readDoubles(reader, length);
  const weights = readDoubles(reader, length);
  // RedisBloom saves a lone observation as buffered, and so without its centroid. It is still there as the minimum.
  const isLone = length === 0 && bufferedWeight === 1;
  const centroids = isLone ? new Centroids([min], [1]) : withoutWeightless(means, weights);
  check(isSound(compression, centroids), DAMAGED);
  const digest = new MergingDigest(compression, centroids, merges);
  check(digest.capacity === capacity, DAMAGED);
  return digest;
}

function readDoubles(reader: ModuleReader, count: number): number[] {
  const values: number[] = [];
  while (values.length < count) values.push(reader.double());
  return values;
}

/** When RedisBloom itself loads a lone observation, it makes a centroid of no weight, which later saves carry along. */
function withoutWeightless(means: readonly number[], weights: readonly number[]): Centroids {
  const weighs = (_: number, i: number): boolean => weights[i] !== 0;
  return new Centroids(means.filter(weighs), weights.filter(weighs));
}
