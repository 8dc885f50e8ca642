/** A module that uses every part of the declaration, written outside `src`. The type checks compile it too. */
import { integer } from '../../src/config/kinds.ts';
import { option, settingOf } from '../../src/config/option.ts';
import { AuxData } from '../../src/engine/aux-data.ts';
import { command, family } from '../../src/engine/command.ts';
import { keyAt } from '../../src/engine/key-specs.ts';
import type { Module } from '../../src/engine/module.ts';
import type { AuxHeader } from '../../src/rdb/aux-record.ts';
import { check } from '../../src/rdb/format.ts';
import type { ModuleReader, ModuleWriter } from '../../src/rdb/module-format.ts';
import { ModuleValue, type NativeForm, type TaggedForm } from '../../src/rdb/module-value.ts';
import type { Digest } from '../../src/store/digest.ts';
import { asInteger, asItems, type Plain } from '../../src/store/plain.ts';
import type { Resources, ValueView } from '../../src/store/value.ts';
import type { Word } from '../../src/util/bytes/slice.ts';

const OPTIONS = { 'toy-step': option(integer(1, 1, 100), 'What TOY.PUSH multiplies a number by.') };
const NUMBER_BYTES = 8;

interface StackView extends ValueView {
  readonly numbers: readonly number[];
}

export class Stack extends ModuleValue {
  static readonly typeName = 'toy-stack';
  static readonly rdb: TaggedForm<Stack> = {
    version: 2,
    save(writer, { numbers }) {
      writer.unsigned(numbers.length);
      for (const number of numbers) writer.signed(number);
    },
    load(reader, resources) {
      const numbers: number[] = [];
      for (let left = reader.unsigned(); left > 0; left--) numbers.push(Number(reader.signed()));
      return new Stack(resources, numbers);
    },
  };

  declare readonly view: StackView;

  constructor(
    resources: Resources,
    readonly numbers: number[] = [],
  ) {
    super(resources);
    this.account(this.memoryUsage);
  }

  static fromPlain(resources: Resources, plain: unknown): Stack {
    return new Stack(
      resources,
      asItems(plain, 'a stack').map((each) => asInteger(each, 'a number', -1e9)),
    );
  }

  get memoryUsage(): number {
    return this.numbers.length * NUMBER_BYTES;
  }

  push(number: number): void {
    this.numbers.push(number);
    this.changes++;
    this.account(this.memoryUsage);
  }

  clone(): Stack {
    return new Stack(this.resources, [...this.numbers]);
  }

  digest(digest: Digest): void {
    for (const number of this.numbers) digest.append(number);
  }

  toPlain(): Plain {
    return [...this.numbers];
  }
}

/** A type with an RDB type byte of its own, as Redis's arrays have. */
export class Cell extends ModuleValue {
  static readonly typeName = 'cell';
  static readonly rdb: NativeForm<Cell> = {
    rdbType: 99,
    save: (writer, cell) => writer.length(cell.content),
    load: (reader, resources) => new Cell(resources, reader.length()),
  };

  declare readonly view: ValueView;
  readonly memoryUsage = 0;

  constructor(
    resources: Resources,
    readonly content: number,
  ) {
    super(resources);
  }

  static fromPlain(resources: Resources, plain: unknown): Cell {
    return new Cell(resources, asInteger(plain, 'a cell'));
  }

  clone(): Cell {
    return new Cell(this.resources, this.content);
  }

  digest(digest: Digest): void {
    digest.append(this.content);
  }

  toPlain(): Plain {
    return this.content;
  }
}

class Motto extends AuxData {
  readonly header: AuxHeader = { name: 'toy-motto', version: 1, position: 'after keys' };
  text = '';

  get isEmpty(): boolean {
    return this.text === '';
  }

  save(writer: ModuleWriter): void {
    writer.string(this.text);
  }

  load(reader: ModuleReader): () => void {
    reader.requireVersion(1, 1);
    const text = reader.string().toString();
    check(text !== 'damaged', 'the motto is damaged');
    return () => {
      this.text = text;
    };
  }

  clear(): void {
    this.text = '';
  }

  toCommands(): Word[][] {
    return this.isEmpty ? [] : [['TOY.MOTTO', this.text]];
  }
}

const WRITES = { summary: 'Is a toy.', since: '1.0.0', arity: 3, flags: ['write'], keys: [keyAt(1, 'RW')] } as const;

const push = command({
  ...WRITES,
  syntax: 'TOY.PUSH key number',
  run({ db, reply, engine }, args) {
    const key = args.next();
    const number = args.integer() * settingOf(engine.settings, OPTIONS, 'toy-step');
    db.upsert(key, Stack, 'toy.push', (stack) => stack.push(number));
    reply.ok();
  },
});

const range = command({
  ...WRITES,
  syntax: 'TOY.RANGE key',
  arity: 2,
  flags: ['readonly'],
  run: ({ db, reply }, args) => reply.tree(db.read(args.next(), Stack)?.numbers ?? []),
});

const cell = command({
  ...WRITES,
  syntax: 'TOY.CELL key number',
  run({ db, reply, engine }, args) {
    db.put(args.next(), new Cell(engine.store, args.integer()), 'toy.cell');
    reply.ok();
  },
});

const motto = command({
  ...WRITES,
  syntax: 'TOY.MOTTO [text]',
  arity: -1,
  keys: [],
  run({ reply, engine }, args) {
    const state = engine.service(Motto);
    if (!args.isDone) {
      state.text = args.next().toString();
      engine.store.dirty++;
    }
    reply.bulk(state.text);
  },
});

export const toy: Module = {
  listing: { name: 'toy', version: 10203, options: ['handle-io-errors'] },
  files: ['libtoy'],
  families: [family('toy', { push, range, cell, motto })],
  categories: { toy: 'toys' },
  types: { 'toy-stack': () => Stack, cell: () => Cell },
  auxData: { 'toy-motto': () => Motto },
  options: () => OPTIONS,
  infoSections: (engine) => ({ toy_motto: { toy_motto_length: engine.service(Motto).text.length } }),
};
