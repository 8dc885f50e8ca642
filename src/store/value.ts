/**
 * What every value type but the string declares. The class is the declaration: its abstract members and its statics
 * (`ValueType`) are all that the rest of the server needs, so a type that lacks one does not compile.
 */
import type { Settings } from '../config/config.ts';
import type { Arena } from '../structures/arena.ts';
import type { Dict } from '../structures/dict.ts';
import type { Loan, Packing } from '../structures/loan.ts';
import type { Slice } from '../util/bytes/slice.ts';
import type { Hasher } from '../util/hashes/siphash.ts';
import type { Random } from '../util/random.ts';
import type { Database } from './database.ts';
import type { Digest } from './digest.ts';
import type { EventClass } from './events.ts';
import type { Keyspace } from './keyspace.ts';
import type { Plain } from './plain.ts';

/** What a value needs from its server. The store is one. */
export interface Resources {
  readonly arena: Arena;
  readonly hasher: Hasher;
  readonly random: Random;
  readonly settings: Settings;
}

/** What can be read of a value of any type. Each type's own read-only interface extends it. */
export interface ValueView {
  /** As TYPE gives it. */
  readonly type: string;
  /** As OBJECT ENCODING gives it. */
  readonly encoding: string;
  /** A key is deleted when its value becomes empty. */
  readonly isEmpty: boolean;
  /** As MEMORY USAGE counts it. */
  readonly memoryUsage: number;
  /** What its parts take on the JavaScript heap, if that can be more than a small share of `memoryUsage`. */
  readonly heapBytes: number;
  /** A deep copy, which the caller owns. */
  clone(): Value;
  /** Feeds the content, and nothing that depends on the encoding, to DEBUG DIGEST. */
  digest(digest: Digest): void;
  /** The content as plain JavaScript values that share no memory with it. `fromPlain` is the inverse. */
  toPlain(): Plain;
}

/**
 * What a key holds when it is not a string (Redis's `robj`): a small object in front of bytes that live in the arena.
 * A value knows nothing of commands or clients, nor of its key unless it has the `on...` methods.
 */
export abstract class Value implements ValueView {
  /** Types only: `instanceof` narrows to the read-only interface, so it is no way around the mutation gate. */
  declare static readonly [Symbol.hasInstance]: <T extends Value>(
    this: { readonly prototype: T },
    value: unknown,
  ) => value is View<T>;

  /**
   * Every method that edits the value adds the number of elements it touched. The database compares the count
   * before and after a command, so no command can forget to report a change.
   */
  changes = 0;
  /** Types only: a subclass declares it as its read-only interface, which is all that a read hands out. */
  abstract readonly view: ValueView;

  get type(): string {
    return typeOf(this).typeName;
  }

  abstract get encoding(): string;
  abstract get isEmpty(): boolean;
  abstract get memoryUsage(): number;
  abstract clone(): Value;
  abstract digest(digest: Digest): void;
  abstract toPlain(): Plain;
  /** Frees the memory. Whoever makes a value either hands it to a database or disposes of it. */
  abstract dispose(): void;

  get heapBytes(): number {
    return 0;
  }

  /** Whether saving it may need a later RDB version than the usual one. It is the same for all values of a type. */
  get mayRaiseRdbVersion(): boolean {
    return false;
  }

  /** The hash table that finds its members by name, if it has one. */
  get index(): Dict | undefined {
    return undefined;
  }

  /** The one listpack or intset that is all of the value, if there is one. Its type is then an `InlineType`. */
  get packing(): Packing | undefined {
    return undefined;
  }

  /** The bits of `Form` that say how to read `packing`. */
  get packingForm(): number {
    return 0;
  }

  /** When the first of the value's fields expires. */
  get nextFieldDeadline(): number {
    return Infinity;
  }

  /** For a type that indexes its values: a table has taken this one in, by a command, a move or a load. */
  onPlaced?(table: Keyspace, key: Slice): void;
  /** The table has let go of it. A table that is dropped whole does not say so. */
  onRemoved?(): void;
  /** For a type whose values name each other by key. */
  onRenamed?(db: Database, oldKey: Slice): void;

  /** Removes up to `limit` fields whose deadline is before `now`, and returns copies of their names. */
  dropExpiredFields(_now: number, _limit: number): Slice[] {
    return [];
  }
}

/** The class of a value, which commands pass to the database to say what they expect at a key. */
export interface ValueType<T extends Value = Value> {
  new (...parameters: never): T;
  /** As TYPE gives it. */
  readonly typeName: string;
  readonly typeCode: number;
  /** The class of its keyspace notifications. */
  readonly eventClass: EventClass;
  /** Builds a value from what `toPlain` gives, or a user wrote. Throws a TypeError, and leaks nothing, if it cannot. */
  fromPlain(resources: Resources, plain: unknown): T;
  readonly [Symbol.hasInstance]: (value: unknown) => boolean;
}

/** A type whose small values the keyspace keeps as bare bytes, beside their keys. See objects.ts. */
export interface InlineType extends ValueType {
  /** A view of the bytes that a value of this form had in its `packing`. */
  open(resources: Resources, form: number, loan: Loan): Value;
}

export const Form = {
  /** Its fields may have deadlines. */
  timed: 1,
  /** An intset, and not a listpack. */
  integers: 2,
  /**
   * Redis would have left the listpack for one long string. Here a value that can still be inline stays packed, which
   * takes less memory and is as quick. It answers, and is saved, as the encoding that Redis would have.
   */
  outgrown: 4,
} as const;

/** A type whose values can start out empty, so that a write to a missing key can create one. */
export type CollectionType<T extends Value> = ValueType<T> & (new (resources: Resources) => T);

/** Redis's numbers for its object types (`OBJ_STRING` and so on), which go into a digest. */
export const TypeCode = { string: 0, list: 1, set: 2, zset: 3, hash: 4, module: 5, stream: 6 } as const;

/** A value without the means to change it. */
export type View<T extends Value> = T['view'];

export function typeOf(value: ValueView): ValueType {
  return value.constructor as unknown as ValueType;
}

/** Runs `fill` on a new value, and frees the value if that throws. */
export function build<T extends Value>(value: T, fill: (value: T) => void): T {
  try {
    fill(value);
    return value;
  } catch (error) {
    value.dispose();
    throw error;
  }
}
