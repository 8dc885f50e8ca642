/** A server's indexes, by name and by alias. Their schemas are saved with the data. */
import { AuxData } from '../../../engine/aux-data.ts';
import type { Engine } from '../../../engine/engine.ts';
import type { AuxHeader } from '../../../rdb/aux-record.ts';
import { RdbError } from '../../../rdb/format.ts';
import type { ModuleReader, ModuleWriter } from '../../../rdb/module-format.ts';
import { ownedSlices, Slice, type Word } from '../../../util/bytes/slice.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { Signal } from '../../../util/signal.ts';
import { loadSchema, readMany, saveSchema, VERSION } from '../schema/rdb.ts';
import type { Schema } from '../schema/schema.ts';
import { commandsFor } from '../schema/syntax.ts';
import { Indexer } from './indexer.ts';
import { SearchIndex } from './search-index.ts';

export class Catalog extends AuxData {
  readonly header: AuxHeader = { name: 'ft_index0', version: VERSION.written, position: 'before keys' };
  readonly indexes = new Map<string, SearchIndex>();
  readonly aliases = new Map<string, SearchIndex>();
  readonly indexer: Indexer;
  readonly dropped = new Signal<SearchIndex>();

  constructor(engine: Engine) {
    super(engine);
    this.indexer = new Indexer(engine);
    engine.store.flushed.on((db) => {
      if (db === undefined || db.id === 0) this.clear();
    });
  }

  get isEmpty(): boolean {
    return this.indexes.size === 0;
  }

  find(name: string): SearchIndex | undefined {
    return this.indexes.get(name) ?? this.aliases.get(name);
  }

  add(index: SearchIndex): void {
    const { name, aliases, idleLimitMs } = index.schema;
    this.indexes.set(name, index);
    for (const alias of aliases) this.aliases.set(alias, index);
    index.followSchema();
    this.indexer.follow([...this.indexes.values()]);
    if (idleLimitMs !== undefined) this.engine.tick.on(this.dropIdle);
  }

  /** Points an alias at an index, or at none. */
  setAlias(alias: string, index: SearchIndex | undefined): void {
    this.aliases.get(alias)?.setAlias(alias, false);
    index?.setAlias(alias, true);
    if (index === undefined) this.aliases.delete(alias);
    else this.aliases.set(alias, index);
  }

  /** As a command's doing: it is propagated, with a DEL for each document that goes too. */
  drop(index: SearchIndex, withDocuments: boolean): void {
    if (withDocuments) {
      this.indexer.catchUp(index);
      this.indexer.finish(index);
    }
    this.remove(index);
    for (const name of withDocuments ? index.documents.byKey.keys() : []) {
      if (index.db.delete(Slice.from(name))) noteChange(this.engine, ['DEL', name]);
    }
    noteChange(this.engine, ['FT._DROPINDEXIFX', index.schema.name, '_FORCEKEEPDOCS']);
  }

  /** A TEMPORARY index expires as a key does: on the primary, which tells the others. */
  dropIfIdle(index: SearchIndex): boolean {
    const { store, clock, dispatcher } = this.engine;
    const { idleLimitMs } = index.schema;
    if (idleLimitMs === undefined || store.expiry !== 'remove' || clock.now() < index.lastUsedAt + idleLimitMs)
      return false;
    dispatcher.asUnit(() => this.drop(index, true));
    return true;
  }

  clear(): void {
    for (const index of this.indexes.values()) this.remove(index);
  }

  save(writer: ModuleWriter): void {
    writer.unsigned(this.indexes.size);
    for (const { schema } of this.indexes.values()) saveSchema(writer, schema);
  }

  /** The keys matter more than an index on them, so one that cannot be made here is left out, with a warning. */
  load(reader: ModuleReader): () => void {
    const { engine } = this;
    if (reader.version < VERSION.oldest || reader.version > VERSION.newest) {
      reader.skipFields();
      return () =>
        engine.log.warning(`Skipped the search indexes, which are in version ${reader.version} of their format.`);
    }
    const loaded = readMany(reader, () => loadSchema(reader));
    const indexes = loaded.filter(({ lacking }) => lacking === undefined).map(({ schema }) => this.indexFor(schema));
    return () => {
      for (const { schema, lacking } of loaded.filter((each) => each.lacking !== undefined)) {
        engine.log.warning(
          `Skipped the search index ${JSON.stringify(schema.name)}: resplica does not have ${lacking}.`,
        );
      }
      for (const index of indexes) if (!this.indexes.has(index.schema.name)) this.add(index);
      for (const index of this.indexes.values()) this.indexer.backfill(index, true);
    };
  }

  toCommands(): Word[][] {
    return [...this.indexes.values()].flatMap(({ schema }) => commandsFor(schema));
  }

  private indexFor(schema: Schema): SearchIndex {
    try {
      return new SearchIndex(this.engine, schema);
    } catch (error) {
      throw error instanceof ReplyError ? new RdbError("an index's filter is malformed") : error;
    }
  }

  private remove(index: SearchIndex): void {
    this.indexes.delete(index.schema.name);
    for (const alias of index.schema.aliases) this.aliases.delete(alias);
    index.dispose();
    this.indexer.follow([...this.indexes.values()]);
    if (this.isEmpty) this.engine.tick.off(this.dropIdle);
    this.dropped.emit(index);
  }

  private readonly dropIdle = (): void => {
    for (const index of this.indexes.values()) this.dropIfIdle(index);
  };
}

/** Counts a change to what belongs to no key, and propagates it in database 0, whichever the client has selected. */
export function noteChange({ store, propagation }: Engine, words: readonly Word[]): void {
  store.dirty++;
  if (propagation.isActive) propagation.add(0, ownedSlices(words));
}
