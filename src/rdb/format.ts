/**
 * The numbers of Redis's RDB format.
 *
 *     | "REDIS" and four digits of version | record ... | END | CRC-64 |
 *
 * A record starts with one byte. An `Opcode` selects a database, describes the file, or says something about the next
 * key. Any other byte is an `RdbType`, followed by a key and its value.
 */

/** The version that Redis 7.2, Redis 8 and Valkey all open. It is the one written unless the data needs a later one. */
export const COMMON_VERSION = 11;
export const FIELD_DEADLINES_VERSION = 12;
export const LATEST_VERSION = 14;
/** Valkey numbers its own formats from here, under the signature `VALKEY`. */
export const VALKEY_VERSION = 80;

export const Opcode = {
  keyMetadata: 243,
  slotInfo: 244,
  library: 245,
  preReleaseFunction: 246,
  moduleData: 247,
  idleSeconds: 248,
  frequency: 249,
  property: 250,
  tableSizes: 251,
  deadlineMs: 252,
  deadlineSeconds: 253,
  select: 254,
  end: 255,
} as const;

export const RdbType = {
  string: 0,
  list: 1,
  set: 2,
  sortedSetWithTextScores: 3,
  hash: 4,
  sortedSet: 5,
  preReleaseModule: 6,
  module: 7,
  hashZipmap: 9,
  listZiplist: 10,
  setIntset: 11,
  sortedSetZiplist: 12,
  hashZiplist: 13,
  listOfZiplists: 14,
  stream1: 15,
  hashListpack: 16,
  sortedSetListpack: 17,
  listOfListpacks: 18,
  stream2: 19,
  setListpack: 20,
  stream3: 21,
  /** In Valkey's files this number is its own hash with deadlines. */
  preReleaseExpiringHash: 22,
  preReleaseExpiringHashListpack: 23,
  expiringHash: 24,
  expiringHashListpack: 25,
  /** Adds idempotent producers. */
  stream4: 26,
  /** Adds released (NACKed) pending entries. */
  stream5: 27,
} as const;

/**
 * The first byte of a length. Its top two bits say whether it holds 6 bits, or 14 with the next byte, or announces a
 * wider number; or that this is no length, but a string stored as an integer or compressed.
 */
export const LengthTag = {
  bits14: 0x40,
  bits32: 0x80,
  bits64: 0x81,
  int8: 0xc0,
  int16: 0xc1,
  int32: 0xc2,
  compressed: 0xc3,
} as const;

/** The input is not a well-formed RDB, or holds something that this server does not have. */
export class RdbError extends Error {
  /** Where the faulty record starts in the file, once the loader has filled it in. */
  offset: number | undefined = undefined;
}

export function check(condition: boolean, fault: string): asserts condition {
  if (!condition) throw new RdbError(fault);
}
