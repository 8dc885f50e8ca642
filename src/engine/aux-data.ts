/**
 * State of a module's that belongs to no key and is saved with the data, such as the definitions of search indexes
 * (`aux_save` and `aux_load` in Redis). The module keeps it in a service that extends `AuxData`, and it then goes
 * wherever the keys go: RDB files, the AOF's base, a full resync, a test's snapshot.
 *
 * A command that changes it counts that in `store.dirty`, so that the command is propagated and a save falls due.
 */
import type { AuxHeader, AuxRecord } from '../rdb/aux-record.ts';
import { decodeAuxRecord, encodeAuxRecord, RdbError } from '../rdb/codec.lazy.ts';
import type { ModuleReader, ModuleWriter } from '../rdb/module-format.ts';
import type { Word } from '../util/bytes/slice.ts';
import type { Engine } from './engine.ts';

export abstract class AuxData {
  abstract readonly header: AuxHeader;

  constructor(protected readonly engine: Engine) {
    engine.service(AuxRegistry).inUse.push(this);
  }

  /** While it is, no record is written, so the file opens on a server without the module. */
  abstract get isEmpty(): boolean;
  abstract save(writer: ModuleWriter): void;
  /**
   * Decodes and checks a record, `reader.version` too, and changes nothing. The function that it returns adds what was
   * decoded to the state. That is called once the file's keys are in place, and must not throw.
   */
  abstract load(reader: ModuleReader): () => void;
  /** The data is about to be replaced as a whole. */
  abstract clear(): void;
  /** Commands that rebuild the state in database 0, for an AOF without an RDB preamble. */
  abstract toCommands(): Word[][];
}

/** The `AuxData` that a server has made so far. A module that was never used has nothing to save, and is not loaded. */
export class AuxRegistry {
  readonly inUse: AuxData[] = [];

  constructor(private readonly engine: Engine) {}

  records(): AuxRecord[] {
    const filled = this.inUse.filter((data) => !data.isEmpty);
    return filled.map((data) => encodeAuxRecord(data.header, (writer) => data.save(writer)));
  }

  commands(): Word[][] {
    return this.inUse.flatMap((data) => data.toCommands());
  }

  /** Returns the function that applies the record. Throws an RdbError if it is damaged. */
  decode(record: AuxRecord): () => void {
    const { engine } = this;
    const { name } = record;
    const keeper = engine.modules.flatMap(({ auxData = {} }) => Object.entries(auxData)).find(([own]) => own === name);
    if (keeper === undefined) {
      return () => engine.log.warning(`Skipped the settings of the module ${name}, which resplica does not have.`);
    }
    try {
      return decodeAuxRecord(record, (reader) => engine.service(keeper[1]()).load(reader));
    } catch (error) {
      throw error instanceof RdbError
        ? new RdbError(`the record of the module ${name} is faulty: ${error.message}`)
        : error;
    }
  }
}
