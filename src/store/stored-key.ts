import type { Handle } from '../structures/arena.ts';
import { Slice } from '../util/bytes/slice.ts';
import { type Int64, parseInt64 } from '../util/numbers/int64.ts';
import type { Keyspace } from './keyspace.ts';
import { OBJECT_BYTES } from './objects.ts';
import type { ValueView } from './value.ts';

/** Redis allocates a string in one piece with its header and its key, if they all fit in a 64-byte cache line. */
const MAX_EMBEDDED_BYTES = 41;

/** A read-only look at one key of any type. Like a slice, it lasts until the key next changes. */
export class StoredKey {
  constructor(
    private readonly keyspace: Keyspace,
    private readonly entry: Handle,
  ) {}

  get key(): Slice {
    return this.keyspace.dict.key(this.entry);
  }

  /** A string's bytes, or any other type's object. */
  get value(): Slice | ValueView {
    return this.keyspace.value(this.entry);
  }

  get type(): string {
    return this.keyspace.isObject(this.entry) ? this.keyspace.object(this.entry).type : 'string';
  }

  /** All strings are stored alike here. The name is the one Redis would use after the same commands. */
  get encoding(): string {
    const { value } = this;
    if (!(value instanceof Slice)) return value.encoding;
    if (this.keyspace.isRaw(this.entry)) return 'raw';
    if (!this.isText && parseInt64(value) !== undefined) return 'int';
    return this.key.length + value.length > MAX_EMBEDDED_BYTES ? 'raw' : 'embstr';
  }

  /** A raw string stays raw when it is copied or renamed, even to a key short enough to leave it room. */
  get isRaw(): boolean {
    return !this.keyspace.isObject(this.entry) && this.encoding === 'raw';
  }

  /** Whether a string counts as text even if it spells an integer. */
  get isText(): boolean {
    return this.keyspace.isText(this.entry);
  }

  /** In milliseconds since 1970. */
  get deadline(): Int64 | undefined {
    return this.keyspace.deadline(this.entry);
  }

  /** For `Usage` to read. */
  get stamp(): number {
    return this.keyspace.stamp(this.entry);
  }

  get memoryUsage(): number {
    const { keyspace, entry } = this;
    const isOnHeap = keyspace.isObject(entry) && !keyspace.isInline(entry);
    return keyspace.dict.entryBytes(entry) + (isOnHeap ? OBJECT_BYTES + keyspace.object(entry).memoryUsage : 0);
  }
}
