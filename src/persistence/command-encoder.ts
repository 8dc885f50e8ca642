import { Reply } from '../protocol/reply.ts';
import type { Encoder } from '../rdb/encoder.ts';
import { dumpValue } from '../rdb/values.ts';
import type { StoredKey } from '../store/stored-key.ts';
import { Slice } from '../util/slice.ts';

const CHUNK_BYTES = 256 * 1024;

/** The base of an AOF under `aof-use-rdb-preamble no`: a SET for each string, and a RESTORE for each other key. */
export class CommandEncoder implements Encoder {
  private readonly output = new Reply();
  private selected = -1;

  constructor(
    libraries: readonly string[],
    private readonly emit: (chunk: Buffer) => void,
  ) {
    for (const source of libraries) this.output.bulks(['FUNCTION', 'LOAD', source]);
  }

  add(db: number, { key, value, deadline }: StoredKey): void {
    const { output } = this;
    if (db !== this.selected) output.bulks(['SELECT', db]);
    this.selected = db;
    if (value instanceof Slice) output.bulks(['SET', key, value]);
    else output.bulks(['RESTORE', key, 0, Slice.of(dumpValue(value, false))]);
    if (deadline !== undefined) output.bulks(['PEXPIREAT', key, deadline]);
    if (output.length >= CHUNK_BYTES) this.end();
  }

  end(): void {
    this.emit(this.output.take());
    this.output.release();
  }
}
