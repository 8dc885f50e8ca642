import type { Handle } from '../structures/arena.ts';
import { type Int64, parseInt64 } from '../util/int64.ts';
import { Slice } from '../util/slice.ts';
import { type Keyspace, OBJECT_BYTES } from './keyspace.ts';
import type { Value } from './value.ts';

/** The longest string that Redis allocates in one piece with its header. */
const MAX_EMBEDDED_BYTES = 44;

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
  get value(): Slice | Value {
    return this.keyspace.value(this.entry);
  }

  get type(): string {
    return this.keyspace.isObject(this.entry) ? this.keyspace.object(this.entry).type : 'string';
  }

  /** All strings are stored alike here. The name is the one Redis would use after the same commands. */
  get encoding(): string {
    const { value } = this;
    if (!(value instanceof Slice)) return value.encoding;
    if (this.isRaw || value.length > MAX_EMBEDDED_BYTES) return 'raw';
    return parseInt64(value) === undefined ? 'embstr' : 'int';
  }

  get isRaw(): boolean {
    return this.keyspace.isRaw(this.entry);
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
    const { value } = this;
    return this.keyspace.dict.entryBytes(this.entry) + (value instanceof Slice ? 0 : OBJECT_BYTES + value.memoryUsage);
  }
}
