/**
 * A module's auxiliary record: data of its own that belongs to no key (`RDB_OPCODE_MODULE_AUX`). It is framed as a
 * module's value is, and its first field says whether it stands before the keys or after them.
 *
 * Records are small, and are kept as bytes: encoded at the instant of a snapshot, and decoded once a file is whole.
 */
import { Slice } from '../util/bytes/slice.ts';
import { ModuleReader, ModuleWriter } from './module-format.ts';
import { RdbReader } from './reader.ts';
import { RdbWriter } from './writer.ts';

const Position = { 'before keys': 1, 'after keys': 2 } as const;

export type AuxPosition = keyof typeof Position;

export interface AuxHeader {
  /** Nine letters, as a module type's name. */
  readonly name: string;
  readonly version: number;
  readonly position: AuxPosition;
}

export interface AuxRecord extends AuxHeader {
  /** From the id to the end tag. */
  readonly bytes: Slice;
}

export function encodeAuxRecord(header: AuxHeader, save: (writer: ModuleWriter) => void): AuxRecord {
  const { name, version, position } = header;
  const chunks: Buffer[] = [];
  const writer = new RdbWriter((chunk) => chunks.push(chunk), false);
  ModuleWriter.frame(writer, name, version, (fields) => {
    fields.unsigned(Position[position]);
    save(fields);
  });
  writer.flush();
  return { name, version, position, bytes: Slice.of(Buffer.concat(chunks)) };
}

/** Takes the record that follows the opcode, whichever module it is from. */
export function readAuxRecord(reader: RdbReader): AuxRecord {
  const start = reader.position;
  const fields = new ModuleReader(reader);
  const position = fields.unsigned() === Position['after keys'] ? 'after keys' : 'before keys';
  fields.skipRest();
  const bytes = new Slice(reader.buffer, start, reader.position).copy();
  return { name: fields.name, version: fields.version, position, bytes };
}

export function decodeAuxRecord<T>({ bytes }: AuxRecord, load: (reader: ModuleReader) => T): T {
  const fields = new ModuleReader(new RdbReader(bytes));
  fields.unsigned();
  const result = load(fields);
  fields.end();
  return result;
}
