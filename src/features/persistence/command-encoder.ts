import { Reply } from '../../protocol/reply.ts';
import type { Encoder } from '../../rdb/encoder.ts';
import { OrderedOutput } from '../../rdb/ordered-output.ts';
import { sealChunks } from '../../rdb/payload.ts';
import { type Chunks, isLarge, SlicedWriter, writePieces } from '../../rdb/sliced-writer.ts';
import { dumpValue, rdbTypeOf, versionFor, writeValue } from '../../rdb/values.ts';
import type { Remainder } from '../../store/snapshot.ts';
import type { StoredKey } from '../../store/stored-key.ts';
import type { ValueView } from '../../store/value.ts';
import { Slice, type Word } from '../../util/bytes/slice.ts';

const CHUNK_BYTES = 256 * 1024;

/** The base of an AOF under `aof-use-rdb-preamble no`: a SET for each string, and a RESTORE for each other key. */
export class CommandEncoder implements Encoder {
  private readonly commands = new Reply();
  private readonly output: OrderedOutput;
  private selected = -1;

  constructor(libraries: readonly string[], auxCommands: readonly Word[][], emit: (chunk: Buffer) => void) {
    this.output = new OrderedOutput(emit);
    for (const source of libraries) this.commands.bulks(['FUNCTION', 'LOAD', source]);
    for (const words of auxCommands) this.commands.bulks(words);
  }

  add(db: number, { key, value, deadline }: StoredKey, inSlices = false): Remainder | undefined {
    const { commands } = this;
    let remainder: Remainder | undefined;
    if (db !== this.selected) commands.bulks(['SELECT', db]);
    this.selected = db;
    if (inSlices && isLarge(value)) remainder = this.addLarge(key, value);
    else if (value instanceof Slice) commands.bulks(['SET', key, value]);
    else commands.bulks(['RESTORE', key, 0, Slice.of(dumpValue(value, false, false))]);
    if (deadline !== undefined) commands.bulks(['PEXPIREAT', key, deadline]);
    if (commands.length >= CHUNK_BYTES) this.flush();
    return remainder;
  }

  end(): void {
    this.flush();
  }

  private addLarge(key: Slice, value: Slice | ValueView): Remainder {
    const writer = new SlicedWriter(false);
    if (value instanceof Slice) {
      this.beginCommand(['SET', key]);
      writer.deferBytes(value, writePieces);
      return this.output.append(writer, bulk(value.length, writer.chunks()));
    }
    const type = rdbTypeOf(value);
    this.beginCommand(['RESTORE', key, 0]);
    writer.byte(type);
    writeValue(writer, value, type);
    return this.output.append(writer, gatheredBulk(sealChunks(versionFor(type), writer.chunks())));
  }

  /** Sends all of a command but its last word. */
  private beginCommand(words: readonly Word[]): void {
    this.commands.array(words.length + 1);
    for (const word of words) this.commands.bulk(word);
    this.flush();
  }

  private flush(): void {
    this.output.write(this.commands.take());
    this.commands.release();
  }
}

function* bulk(length: number, chunks: Chunks): Chunks {
  yield Buffer.from(`$${length}\r\n`);
  yield* chunks;
  yield Buffer.from('\r\n');
}

/** A bulk string starts with its length, so one whose length is not known waits in memory until it is whole. */
function* gatheredBulk(chunks: Chunks): Chunks {
  const gathered: Buffer[] = [];
  let length = 0;
  for (const chunk of chunks) {
    if (chunk !== undefined) gathered.push(chunk);
    length += chunk?.length ?? 0;
    yield undefined;
  }
  yield* bulk(length, gathered);
}
