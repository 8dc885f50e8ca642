/**
 * Writes one large value for a snapshot, leaving gaps that are filled later, a short step at a time.
 *
 * A type's code writes what is small (counts, ids) at once, at the snapshot's instant. For the bulk it calls `defer`,
 * with steps that read a frozen view of the value: a frozen dict, frozen listpacks, a clone of a B+ tree. Clients
 * go on editing the value meanwhile. A type that never defers is still written correctly, in one piece.
 */
import type { Value, ValueView } from '../store/value.ts';
import { Stream } from '../store/values/stream.ts';
import type { Steps } from '../structures/frozen-dict.ts';
import type { Listpack } from '../structures/listpack.ts';
import { Slice, widen } from '../util/bytes/slice.ts';
import { compress, mostCompressedBytes } from './lzf.ts';
import { LEAST_SAVING, RdbWriter } from './writer.ts';

/** Output that is made a step at a time. A step that has none to give yields undefined. */
export type Chunks = Iterable<Buffer | undefined>;

/** A value up to this size is encoded in well under a millisecond. */
const STEP_BYTES = 64 * 1024;
const ITEMS_PER_STEP = 64;

export function isLarge(value: Slice | ValueView): boolean {
  if (value instanceof Slice) return value.length > STEP_BYTES;
  // A stream's memory is summed over its blocks, which would take a long one several milliseconds.
  return (value instanceof Stream && value.length > STEP_BYTES) || value.memoryUsage > STEP_BYTES;
}

export class SlicedWriter extends RdbWriter {
  private readonly parts: Chunks[];
  /** The bytes that gaps read. A piece that still lies in `buffer` is one that its owner may overwrite. */
  private readonly borrowed: { buffer: Buffer; pieces: Slice[] }[] = [];

  constructor(compresses: boolean) {
    const parts: Chunks[] = [];
    super((chunk) => parts.push([chunk]), compresses);
    this.parts = parts;
  }

  /** Leaves a gap. `fill` is called now, with a writer for the gap that it may use at any time until its steps end. */
  defer(fill: (writer: RdbWriter) => Steps): void {
    const chunks: Buffer[] = [];
    const writer = new RdbWriter((chunk) => chunks.push(chunk), this.compresses);
    this.flush();
    this.parts.push(drain(fill(writer), writer, chunks));
  }

  /** Leaves a gap for bytes that have no finer structure. They come in pieces, each copied if an edit reaches it. */
  deferBytes(bytes: Slice, fill: (writer: RdbWriter, pieces: readonly Slice[]) => Steps): void {
    const pieces = piecesOf(bytes);
    this.borrowed.push({ buffer: bytes.buffer, pieces });
    this.defer((writer) => fill(writer, pieces));
  }

  /** The value is about to be edited in place. If it is a string, only the bytes between these offsets are. */
  beforeEdit(from: number, to: number): void {
    for (const { buffer, pieces } of this.borrowed) {
      for (let i = Math.floor(from / STEP_BYTES); i < pieces.length && i * STEP_BYTES < to; i++) {
        if (pieces[i].buffer === buffer) pieces[i] = pieces[i].copy();
      }
    }
  }

  /** All that was written, in order, with the gaps filled. */
  *chunks(): Chunks {
    this.flush();
    for (const part of this.parts) yield* part;
  }
}

function* drain(steps: Steps, writer: RdbWriter, chunks: Buffer[]): Chunks {
  for (const _ of steps) {
    do yield chunks.shift();
    while (chunks.length > 0);
  }
  writer.flush();
  while (chunks.length > 0) yield chunks.shift();
}

/** A hash, a set or a sorted set, whose members a `V` visits. It can be frozen if it has an index. */
interface Collection<V> extends Pick<Value, 'index'> {
  forEach(visit: V, highestFirst: boolean): void;
  freeze(visit: V): Steps;
}

/** Writes the members as they are now, with the visitor that `visitor` makes for a writer. */
export function writeMembers<V>(writer: RdbWriter, members: Collection<V>, visitor: (writer: RdbWriter) => V): void {
  if (writer instanceof SlicedWriter && members.index !== undefined) {
    writer.defer((later) => members.freeze(visitor(later)));
  } else {
    // A sorted set goes from the highest down, so that loading inserts each member at the head, with no search.
    members.forEach(visitor(writer), true);
  }
}

/** Writes a chain's blocks as they are now. */
export function writeBlocks<B extends { readonly pack: Listpack }>(
  writer: RdbWriter,
  blocks: readonly B[],
  write: (writer: RdbWriter, bytes: Slice, block: B) => void,
): void {
  if (!(writer instanceof SlicedWriter)) {
    for (const block of blocks) write(writer, block.pack.serialized(), block);
    return;
  }
  for (const { pack } of blocks) pack.freeze();
  writer.defer(function* (later) {
    for (const block of blocks) {
      block.pack.thaw((bytes) => write(later, bytes, block));
      yield;
    }
  });
}

/** Writes `count` items, which must not change afterwards. */
export function writeEach<T>(
  writer: RdbWriter,
  count: number,
  items: Iterable<T>,
  write: (writer: RdbWriter, item: T) => void,
): void {
  if (!(writer instanceof SlicedWriter) || count <= ITEMS_PER_STEP) {
    for (const item of items) write(writer, item);
    return;
  }
  writer.defer(function* (later) {
    let done = 0;
    for (const item of items) {
      write(later, item);
      if (++done % ITEMS_PER_STEP === 0) yield;
    }
  });
}

/** Writes a string that may be very long. Its buffer must not be reused once its value is disposed of. */
export function writeLongString(writer: RdbWriter, bytes: Slice): void {
  if (!(writer instanceof SlicedWriter) || !isLarge(bytes)) {
    writer.string(bytes);
    return;
  }
  writer.deferBytes(bytes, (later, pieces) => writeJoined(later, pieces, bytes.length));
}

/** Writes the string that the steps make. A background save takes them later, so they must not see later edits. */
export function writeStringInSteps(writer: RdbWriter, steps: Generator<void, Slice>): void {
  if (writer instanceof SlicedWriter) {
    writer.defer(function* (later) {
      const bytes = yield* steps;
      yield* writeJoined(later, piecesOf(bytes), bytes.length);
    });
    return;
  }
  let step = steps.next();
  while (!step.done) step = steps.next();
  writer.string(step.value);
}

/** Writes the pieces as one string. */
function* writeJoined(writer: RdbWriter, pieces: readonly Slice[], length: number): Steps {
  // LZF streams can be joined end to end. Their total length comes first, so all are made before any is written.
  const packed = writer.compresses ? yield* compressEach(pieces) : [];
  const packedLength = packed.reduce((sum, piece) => sum + piece.length, 0);
  const isWorthIt = writer.compresses && packedLength <= length - LEAST_SAVING;
  if (isWorthIt) writer.compressedHeader(packedLength, length);
  else writer.length(length);
  yield* writePieces(writer, isWorthIt ? packed : pieces);
}

function piecesOf(bytes: Slice): Slice[] {
  const pieces: Slice[] = [];
  for (let at = 0; at < bytes.length; at += STEP_BYTES)
    pieces.push(bytes.sub(at, Math.min(at + STEP_BYTES, bytes.length)));
  return pieces;
}

export function* writePieces(writer: RdbWriter, pieces: Iterable<Slice>): Steps {
  for (const piece of pieces) {
    writer.raw(piece);
    yield;
  }
}

function* compressEach(pieces: Iterable<Slice>): Generator<void, Slice[]> {
  const target = widen(Buffer.allocUnsafe(mostCompressedBytes(STEP_BYTES)));
  const packed: Slice[] = [];
  for (const piece of pieces) {
    packed.push(new Slice(target, 0, compress(piece, target, Infinity) as number).copy());
    yield;
  }
  return packed;
}
