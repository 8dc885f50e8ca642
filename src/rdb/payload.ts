/** The envelope of DUMP and FUNCTION DUMP:  | RDB bytes | version: u16 | CRC-64 of both | */

import { Slice, widen } from '../util/bytes/slice.ts';
import { ReplyError } from '../util/reply-error.ts';
import { CHECKSUM_BYTES, Crc64 } from './crc64.ts';
import { COMMON_VERSION, LATEST_VERSION, Opcode, RdbError, VALKEY_VERSION } from './format.ts';
import { OUT_OF_INPUT, RdbReader } from './reader.ts';
import type { Chunks } from './sliced-writer.ts';
import { RdbWriter } from './writer.ts';

const FOOTER_BYTES = 2 + CHECKSUM_BYTES;
const BLANK_FOOTER = Slice.of(Buffer.alloc(FOOTER_BYTES));

const BAD_FOOTER = new ReplyError('ERR DUMP payload version or checksum are wrong');

/** Most payloads are made, or decompressed, in here. It holds no state of a server, so servers can share it. */
const SCRATCH = widen(Buffer.allocUnsafeSlow(128 * 1024));

export function sealPayload(version: number, compresses: boolean, write: (writer: RdbWriter) => void): Buffer {
  return owned(lendPayload(version, compresses, write));
}

/** The same bytes, borrowed until the next payload is made or opened. */
export function lendPayload(version: number, compresses: boolean, write: (writer: RdbWriter) => void): Slice {
  const chunks: Buffer[] = [];
  const writer = new RdbWriter((chunk) => chunks.push(chunk), compresses, SCRATCH);
  write(writer);
  writer.raw(BLANK_FOOTER);
  const rest = writer.unflushed;
  return withFooter(
    chunks.length === 0 ? rest : Slice.of(Buffer.concat([...chunks, rest.view()])),
    version,
    new Crc64(),
  );
}

/** A payload that was lent, to keep. */
export function owned(payload: Slice): Buffer {
  return payload.buffer === SCRATCH ? Buffer.from(payload.view()) : payload.buffer;
}

/** The same for a body that is made a step at a time. */
export function* sealChunks(version: number, body: Chunks): Chunks {
  const crc = new Crc64();
  for (const chunk of body) {
    if (chunk !== undefined) crc.add(chunk);
    yield chunk;
  }
  yield withFooter(BLANK_FOOTER.copy(), version, crc).view();
}

/** Fills in the end of `bytes`. The sum has taken in all that comes before them. */
function withFooter(bytes: Slice, version: number, crc: Crc64): Slice {
  const { buffer, start, end } = bytes;
  const sumAt = end - CHECKSUM_BYTES;
  buffer.wide.setUint16(end - FOOTER_BYTES, version, true);
  crc.add(buffer, start, sumAt).writeTo(buffer, sumAt);
  return bytes;
}

/**
 * A reader of what the envelope holds, to be used before the next payload is made or opened. Throws if the version is
 * unknown or the checksum wrong.
 */
export function openPayload(payload: Slice, verifies = true): { reader: RdbReader; version: number } {
  if (payload.length < FOOTER_BYTES) throw BAD_FOOTER;
  const { buffer, start, end } = payload;
  const version = buffer.wide.getUint16(end - FOOTER_BYTES, true);
  if (version > LATEST_VERSION && version !== VALKEY_VERSION) throw BAD_FOOTER;
  const sumAt = end - CHECKSUM_BYTES;
  if (verifies && !new Crc64().add(buffer, start, sumAt).isAt(buffer, sumAt)) throw BAD_FOOTER;
  return { reader: new RdbReader(payload.sub(0, payload.length - FOOTER_BYTES), SCRATCH), version };
}

/** Whether a decoder threw this because of its input, as opposed to a bug. */
export function isBadInput(error: unknown): boolean {
  return error === OUT_OF_INPUT || error instanceof RdbError;
}

export function writeLibraries(writer: RdbWriter, sources: readonly string[]): void {
  for (const source of sources) {
    writer.byte(Opcode.library);
    writer.string(Slice.from(source));
  }
}

export function dumpFunctions(sources: readonly string[]): Buffer {
  return sealPayload(COMMON_VERSION, true, (writer) => writeLibraries(writer, sources));
}

/** The sources of the libraries in a FUNCTION DUMP payload. */
export function parseFunctionDump(payload: Slice): string[] {
  const { reader } = openPayload(payload);
  const sources: string[] = [];
  try {
    while (reader.remaining > 0) {
      const opcode = reader.byte();
      if (opcode === Opcode.preReleaseFunction) throw new ReplyError('ERR Pre-GA function format not supported');
      if (opcode !== Opcode.library) throw new ReplyError('ERR given type is not a function');
      sources.push(reader.string().toString());
    }
  } catch (error) {
    throw isBadInput(error) ? new ReplyError('ERR Failed loading library payload') : error;
  }
  return sources;
}
