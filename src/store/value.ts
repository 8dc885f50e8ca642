import type { Settings } from '../config/config.ts';
import type { Arena } from '../structures/arena.ts';
import type { Dict } from '../structures/dict.ts';
import type { Slice } from '../util/bytes/slice.ts';
import type { Hasher } from '../util/hashes/siphash.ts';
import type { Random } from '../util/random.ts';
import type { EventClass } from './events.ts';

/** What a value needs from its server. The store is one. */
export interface Resources {
  readonly arena: Arena;
  readonly hasher: Hasher;
  readonly random: Random;
  readonly settings: Settings;
}

/**
 * What a key holds when it is not a string: a small object in front of bytes that live in the arena.
 * A value knows nothing of its key, of commands or of clients.
 */
export abstract class Value {
  /**
   * Every method that edits the value adds the number of elements it touched. The database compares the count
   * before and after a command, so no command can forget to report a change.
   */
  changes = 0;
  /** The keyspace's own: where the value stands in the queue of field deadlines. */
  fieldQueuePosition = 0;
  /** Never assigned. A subclass narrows it to the names of its editing methods, which `View` then hides. */
  declare readonly mutators: string;

  /** As TYPE gives it. */
  abstract get type(): string;
  /** As OBJECT ENCODING gives it. */
  abstract get encoding(): string;
  /** An empty value takes its key with it. */
  abstract get isEmpty(): boolean;
  /** As MEMORY USAGE counts it. */
  abstract get memoryUsage(): number;
  abstract clone(): Value;
  /** Gives the memory back. Whoever makes a value either hands it to a database or disposes of it. */
  abstract dispose(): void;

  /** What its parts take on the JavaScript heap, if that can be more than a small share of it. */
  get heapBytes(): number {
    return 0;
  }

  /** The table that finds its members by name, if it has one. */
  get index(): Dict | undefined {
    return undefined;
  }

  /** When the first of the value's fields expires. */
  get nextFieldDeadline(): number {
    return Infinity;
  }

  /** Removes up to `limit` fields whose deadline is before `now`, and returns copies of their names. */
  dropExpiredFields(_now: number, _limit: number): Slice[] {
    return [];
  }
}

/** The class of a value, which commands pass to the database to say what they expect at a key. */
export interface ValueType<T extends Value> {
  new (resources: Resources): T;
  readonly eventClass: EventClass;
}

/** A value without the means to change it. */
export type View<T extends Value> = Readonly<Omit<T, T['mutators'] | 'dispose' | 'dropExpiredFields'>>;
