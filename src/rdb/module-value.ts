/**
 * A value type that a module brings: what `RedisModule_CreateDataType` registers in Redis. It is one class that
 * extends `ModuleValue` and, unlike a core type, carries its own RDB form as the static `rdb`.
 */
import { EventClass } from '../store/events.ts';
import { type Resources, TypeCode, typeOf, Value, type ValueType, type ValueView } from '../store/value.ts';
import type { Assembly } from './assembly.ts';
import type { ModuleReader, ModuleWriter } from './module-format.ts';
import type { RdbReader } from './reader.ts';
import type { RdbWriter } from './writer.ts';

/**
 * The form of nearly every module's type: tagged fields under an id, which is made of the type's nine-letter name and
 * the encoding version.
 *
 * In both forms `load` gets untrusted input, which it refuses with `check` from format.ts. Any read may throw, also
 * because the rest has yet to arrive, and `load` must then leave no memory accounted: see `build` in store/value.ts.
 */
export interface TaggedForm<T extends Value> {
  /** The encoding version that `save` writes. */
  readonly version: number;
  /** The oldest that `load` reads, if it reads earlier ones. `reader.version` says which it has. */
  readonly oldestVersion?: number;
  save(writer: ModuleWriter, value: T): void;
  load(reader: ModuleReader, resources: Resources): T;
}

/** The form of a type that Redis builds in, with an RDB type byte of its own. Its name must not have nine letters. */
export interface NativeForm<T extends Value> {
  readonly rdbType: number;
  save(writer: RdbWriter, value: T): void;
  load(reader: RdbReader, resources: Resources): T | Assembly;
}

export interface ModuleType<T extends ModuleValue = ModuleValue> extends ValueType<T> {
  readonly rdb: TaggedForm<T> | NativeForm<T>;
  /** Redis's module has no copy callback for it, so COPY is an error. Snapshots still use `clone`. */
  readonly refusesCopy?: boolean;
}

export abstract class ModuleValue extends Value {
  static readonly typeCode: number = TypeCode.module;
  static readonly eventClass: EventClass = EventClass.module;
  private accounted = 0;

  constructor(protected readonly resources: Resources) {
    super();
  }

  get encoding(): string {
    return 'raw';
  }

  /** Most modules' values keep their key when they hold nothing. */
  get isEmpty(): boolean {
    return false;
  }

  override get mayRaiseRdbVersion(): boolean {
    return 'rdbType' in moduleTypeOf(this).rdb;
  }

  /** A type that allocates from the arena extends this to free its records. */
  dispose(): void {
    this.account(0);
  }

  /** Says how much the value now takes outside the arena, for `used_memory`. Call it when built and when resized. */
  protected account(bytes: number): void {
    this.resources.arena.account(bytes - this.accounted);
    this.accounted = bytes;
  }
}

export function moduleTypeOf(value: ValueView): ModuleType {
  return typeOf(value) as ModuleType;
}
