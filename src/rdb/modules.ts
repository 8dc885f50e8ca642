/**
 * What Redis's modules store. It opens with a 64-bit id, which packs nine 6-bit letters of a name and a 10-bit version.
 * Each field then carries a tag for its kind, so that a reader without the module can at least find the end.
 */
import { RdbError } from './format.ts';
import type { RdbReader } from './reader.ts';

export const NAME_LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
export const VERSION_BITS = 10n;
const NAME_LENGTH = 9;

export const Tag = { end: 0, signed: 1, unsigned: 2, float: 3, double: 4, string: 5 } as const;

export function moduleName(id: bigint): string {
  let name = '';
  for (let rest = id >> VERSION_BITS; name.length < NAME_LENGTH; rest >>= 6n) {
    name = NAME_LETTERS[Number(rest & 63n)] + name;
  }
  return name;
}

/** Passes over a module's record that belongs to no key, and returns the module's name. */
export function skipModuleData(reader: RdbReader): string {
  const name = moduleName(BigInt(reader.uint64()));
  for (let tag = reader.length(); tag !== Tag.end; tag = reader.length()) {
    if (tag === Tag.signed || tag === Tag.unsigned) reader.uint64();
    else if (tag === Tag.float || tag === Tag.double) reader.raw(tag === Tag.float ? 4 : 8);
    else if (tag === Tag.string) reader.string();
    else throw new RdbError(`the record of the module ${name} is malformed`);
  }
  return name;
}
