/** Named lists of words, which FT.SPELLCHECK can take as known, or offer as corrections. They belong to no key. */
import { AuxData } from '../../../engine/aux-data.ts';
import type { Engine } from '../../../engine/engine.ts';
import type { AuxHeader } from '../../../rdb/aux-record.ts';
import type { ModuleReader, ModuleWriter } from '../../../rdb/module-format.ts';
import { BTree } from '../../../structures/btree.ts';
import type { Word } from '../../../util/bytes/slice.ts';
import { readMany, readText, writeText } from '../schema/rdb.ts';
import { compareStrings } from '../text/patterns.ts';

/** Each word is its own value. */
export type Dictionary = BTree<string, string>;

const DICTIONARY_BYTES = 400;
const WORD_BYTES = 50;

export class Dictionaries extends AuxData {
  /** Redis also writes an empty record before the keys, on which it clears what it has. */
  readonly header: AuxHeader = { name: 'scdtype00', version: 1, position: 'after keys' };
  readonly byName = new Map<string, Dictionary>();

  constructor(engine: Engine) {
    super(engine);
    engine.store.flushed.on((db) => {
      if (db === undefined || db.id === 0) this.clear();
    });
  }

  get isEmpty(): boolean {
    return this.byName.size === 0;
  }

  /** Returns how many were new. */
  add(name: string, words: readonly string[]): number {
    const dictionary = this.byName.get(name) ?? new BTree<string, string>(undefined, compareStrings);
    const added = words.filter((word) => word !== '' && dictionary.setIfNotPresent(word, word));
    this.settle(name, dictionary, added, 1);
    return added.length;
  }

  delete(name: string, words: readonly string[]): number {
    const dictionary = this.byName.get(name);
    if (dictionary === undefined) return 0;
    const deleted = words.filter((word) => dictionary.delete(word));
    this.settle(name, dictionary, deleted, -1);
    return deleted.length;
  }

  clear(): void {
    for (const [name, dictionary] of this.byName) this.delete(name, dictionary.keysArray());
  }

  save(writer: ModuleWriter): void {
    writer.unsigned(this.byName.size);
    for (const [name, dictionary] of this.byName) {
      writeText(writer, name);
      writer.unsigned(dictionary.size);
      for (const word of dictionary.keys()) {
        writeText(writer, word);
        writer.double(1);
      }
    }
  }

  load(reader: ModuleReader): () => void {
    reader.requireVersion(1, 1);
    const readWord = (): string => [readText(reader), reader.double()][0] as string;
    const loaded = reader.isAtEnd
      ? []
      : readMany(reader, () => [readText(reader), readMany(reader, readWord)] as const);
    return () => {
      for (const [name, words] of loaded) this.add(name, words);
    };
  }

  toCommands(): Word[][] {
    return [...this.byName].map(([name, dictionary]) => ['FT.DICTADD', name, ...dictionary.keysArray()]);
  }

  /** A dictionary exists while it has words. */
  private settle(name: string, dictionary: Dictionary, changed: readonly string[], sign: 1 | -1): void {
    const comings = Number(dictionary.size > 0) - Number(this.byName.has(name));
    const wordBytes = changed.reduce((sum, { length }) => sum + WORD_BYTES + length, 0);
    this.engine.store.arena.account(sign * wordBytes + comings * (DICTIONARY_BYTES + name.length));
    if (dictionary.size > 0) this.byName.set(name, dictionary);
    else this.byName.delete(name);
  }
}
