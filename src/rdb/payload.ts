/** The envelope of DUMP and FUNCTION DUMP:  | RDB bytes | version: u16 | CRC-64 of both | */

import { Slice } from '../util/bytes/slice.ts';
import { ReplyError } from '../util/reply-error.ts';
import { CHECKSUM_BYTES, Crc64 } from './crc64.ts';
import { COMMON_VERSION, LATEST_VERSION, Opcode, RdbError, VALKEY_VERSION } from './format.ts';
import { OUT_OF_INPUT, RdbReader } from './reader.ts';
import type { Chunks } from './sliced-writer.ts';
import { RdbWriter } from './writer.ts';

const FOOTER_BYTES = 2 + CHECKSUM_BYTES;

const BAD_FOOTER = new ReplyError('ERR DUMP payload version or checksum are wrong');

export function sealPayload(version: number, compresses: boolean, write: (writer: RdbWriter) => void): Buffer {
  const chunks: Buffer[] = [];
  const writer = new RdbWriter((chunk) => chunks.push(chunk), compresses);
  write(writer);
  writer.flush();
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  const payload = Buffer.allocUnsafe(length + FOOTER_BYTES);
  let at = 0;
  for (const chunk of chunks) at += chunk.copy(payload, at);
  return withFooter(payload, version, new Crc64());
}

/** The same for a body that is made a step at a time. */
export function* sealChunks(version: number, body: Chunks): Chunks {
  const crc = new Crc64();
  for (const chunk of body) {
    if (chunk !== undefined) crc.add(chunk);
    yield chunk;
  }
  yield withFooter(Buffer.allocUnsafe(FOOTER_BYTES), version, crc);
}

/** Fills in the end of `bytes`. The sum has taken in all that comes before them. */
function withFooter(bytes: Buffer, version: number, crc: Crc64): Buffer {
  const sumAt = bytes.writeUInt16LE(version, bytes.length - FOOTER_BYTES);
  bytes.set(crc.add(bytes, 0, sumAt).digest(), sumAt);
  return bytes;
}

/** A reader of what the envelope holds. Throws if the version is unknown or the checksum wrong. */
export function openPayload(payload: Slice, verifies = true): { reader: RdbReader; version: number } {
  if (payload.length < FOOTER_BYTES) throw BAD_FOOTER;
  const { buffer, start, end } = payload;
  const version = buffer.readUInt16LE(end - FOOTER_BYTES);
  if (version > LATEST_VERSION && version !== VALKEY_VERSION) throw BAD_FOOTER;
  const sumAt = end - CHECKSUM_BYTES;
  if (verifies && !Slice.of(new Crc64().add(buffer, start, sumAt).digest()).isAt(buffer, sumAt)) throw BAD_FOOTER;
  return { reader: new RdbReader(payload.sub(0, payload.length - FOOTER_BYTES)), version };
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
