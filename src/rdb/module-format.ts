/**
 * How Redis's modules store data in an RDB file, be it a key's value or an auxiliary record of their own:
 *
 *     | id: nine 6-bit letters of a name, and a 10-bit encoding version | tag, field | ... | end tag |
 *
 * Each field is tagged with its kind, so that a reader without the module can at least find the end. The methods of
 * `ModuleWriter` and `ModuleReader` match `RedisModule_SaveUnsigned`, `RedisModule_LoadUnsigned` and their kin.
 */
import { difference, offsetBy } from '../structures/stream-id.ts';
import { Slice } from '../util/bytes/slice.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import { check, RdbError } from './format.ts';
import type { RdbReader } from './reader.ts';
import { writeEach, writeLongString, writeStringInSteps } from './sliced-writer.ts';
import type { RdbWriter } from './writer.ts';

const NAME_LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const NAME_LENGTH = 9;
const LETTER_BITS = 6n;
const VERSION_BITS = 10n;

const Tag = { end: 0, signed: 1, unsigned: 2, float: 3, double: 4, string: 5 } as const;

export function isModuleTypeName(name: string): boolean {
  return name.length === NAME_LENGTH && [...name].every((letter) => NAME_LETTERS.includes(letter));
}

export class ModuleWriter {
  private constructor(private readonly writer: RdbWriter) {}

  /** Writes the id, the fields that `save` gives, and the end tag. */
  static frame(writer: RdbWriter, name: string, version: number, save: (fields: ModuleWriter) => void): void {
    if (!isModuleTypeName(name)) throw new Error(`${name} is not nine of the letters that a module type's name takes`);
    const letters = [...name].reduce((id, letter) => (id << LETTER_BITS) | BigInt(NAME_LETTERS.indexOf(letter)), 0n);
    writer.length((letters << VERSION_BITS) | BigInt(version));
    save(new ModuleWriter(writer));
    writer.length(Tag.end);
  }

  get isLoneValue(): boolean {
    return this.writer.isLoneValue;
  }

  unsigned(value: number | bigint): void {
    this.writer.length(Tag.unsigned);
    this.writer.length(value);
  }

  /** Redis tags a signed number as it tags an unsigned one, in two's complement. */
  signed(value: Int64): void {
    this.unsigned(offsetBy(0, value));
  }

  float(value: number): void {
    this.writer.length(Tag.float);
    this.writer.float(value);
  }

  double(value: number): void {
    this.writer.length(Tag.double);
    this.writer.double(value);
  }

  /** Bytes, or a byte string. */
  string(value: Slice | string): void {
    this.writer.length(Tag.string);
    this.writer.string(typeof value === 'string' ? Slice.from(value) : value);
  }

  /**
   * As `string`, for a large array of the value's own. A background save writes it in slices, and copies it only if
   * the value is edited meanwhile. It must not be a scratch buffer, which is overwritten before then.
   */
  longString(value: Slice): void {
    this.writer.length(Tag.string);
    writeLongString(this.writer, value);
  }

  /** Writes `count` items, which must not change afterwards. A background save writes them a few at a time. */
  each<T>(count: number, items: Iterable<T>, write: (writer: ModuleWriter, item: T) => void): void {
    writeEach(this.writer, count, items, (writer, item) => write(new ModuleWriter(writer), item));
  }

  /** As `string`, for one that takes long to make. See `writeStringInSteps`. */
  stringInSteps(steps: Generator<void, Slice>): void {
    this.writer.length(Tag.string);
    writeStringInSteps(this.writer, steps);
  }
}

/** Reads the id when it is made. A field of another kind than the one asked for is an RdbError. */
export class ModuleReader {
  readonly name: string = '';
  /** The encoding version that the data was written in. */
  readonly version: number;

  constructor(private readonly reader: RdbReader) {
    const id = BigInt(reader.uint64());
    this.version = Number(BigInt.asUintN(Number(VERSION_BITS), id));
    for (let rest = id >> VERSION_BITS; this.name.length < NAME_LENGTH; rest >>= LETTER_BITS) {
      this.name = NAME_LETTERS[Number(BigInt.asUintN(Number(LETTER_BITS), rest))] + this.name;
    }
  }

  /** Below 2^53. A count is only what the input claims, so check it before allocating by it. */
  unsigned(): number {
    return this.field(Tag.unsigned).length();
  }

  /** All 64 bits: a bigint beyond 2^53. */
  unsigned64(): number | bigint {
    return this.field(Tag.unsigned).uint64();
  }

  signed(): Int64 {
    return difference(this.unsigned64(), 0);
  }

  float(): number {
    return this.field(Tag.float).float();
  }

  double(): number {
    return this.field(Tag.double).double();
  }

  /** Borrowed from the input: copy what is kept. */
  string(): Slice {
    return this.field(Tag.string).string();
  }

  requireVersion(oldest: number, newest: number): void {
    const known = oldest === newest ? `only ${newest}` : `${oldest} to ${newest}`;
    check(
      this.version >= oldest && this.version <= newest,
      `data of the module type ${this.name} is in version ${this.version} of its format, and resplica reads ${known}`,
    );
  }

  end(): void {
    this.field(Tag.end);
  }

  /** Whether only the end tag is left. */
  get isAtEnd(): boolean {
    const tag = this.reader.byte();
    this.reader.position--;
    return tag === Tag.end;
  }

  /** Passes over the remaining fields and the end tag. */
  skipRest(): void {
    this.skipFields();
    this.end();
  }

  skipFields(): void {
    const { reader } = this;
    while (!this.isAtEnd) {
      const tag = reader.length();
      if (tag === Tag.signed || tag === Tag.unsigned) reader.uint64();
      else if (tag === Tag.float) reader.float();
      else if (tag === Tag.double) reader.double();
      else if (tag === Tag.string) reader.string();
      else throw new RdbError(`the record of the module ${this.name} is malformed`);
    }
  }

  private field(tag: number): RdbReader {
    if (this.reader.length() === tag) return this.reader;
    throw new RdbError(`data of the module type ${this.name} has a field of the wrong kind`);
  }
}
