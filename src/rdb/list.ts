/** Lists in an RDB file: a count of parts, each of which is an element, a ziplist or a node, as the type says. */
import type { Resources } from '../store/value.ts';
import { List } from '../store/values/list.ts';
import { Assembly } from './assembly.ts';
import { check, RdbType } from './format.ts';
import { checkedListpack, DISPUTED_BYTES, isPortable, listpackElements } from './listpacks.ts';
import { ziplistElements } from './old-encodings.ts';
import type { RdbReader } from './reader.ts';
import { writeBlocks } from './sliced-writer.ts';
import type { RdbWriter } from './writer.ts';

/** A node holds one bare element, or a listpack. */
const NodeKind = { plain: 1, packed: 2 } as const;

export function listType(list: List): number {
  return list
    .blocks()
    .every(({ pack, isPlain }) => isPlain || pack.byteLength < DISPUTED_BYTES || isPortable(pack.serialized()))
    ? RdbType.listOfListpacks
    : RdbType.list;
}

export function writeList(writer: RdbWriter, list: List, type: number): void {
  const blocks = list.blocks();
  writer.length(type === RdbType.list ? list.size : blocks.length);
  writeBlocks(writer, blocks, (output, bytes, { isPlain }) => {
    if (type === RdbType.list) {
      for (const element of listpackElements(bytes)) output.string(element);
      return;
    }
    output.length(isPlain ? NodeKind.plain : NodeKind.packed);
    output.string(isPlain ? listpackElements(bytes)[0] : bytes);
  });
}

export function beginList(reader: RdbReader, type: number, resources: Resources): List | Assembly {
  const count = type === RdbType.listZiplist ? 1 : reader.length();
  if (type === RdbType.listOfListpacks && count === 1 && reader.peek() === NodeKind.packed) {
    reader.byte();
    return List.fromListpack(resources, checkedListpack(reader.string()));
  }
  const list = new List(resources);
  let left = count;
  // Redis leaves a list as a quicklist if it came as one bare ziplist, or has a plain node.
  let mayCompact = type !== RdbType.listZiplist;
  return new Assembly(list, count, (input) => {
    if (type === RdbType.list) list.append(input.string());
    else if (type === RdbType.listOfListpacks) mayCompact = readNode(input, list) === NodeKind.packed && mayCompact;
    else for (const element of ziplistElements(input.string())) list.append(element);
    if (--left === 0 && mayCompact) list.compact();
  });
}

/** Returns the node's kind. */
function readNode(reader: RdbReader, list: List): number {
  const kind = reader.length();
  check(kind === NodeKind.plain || kind === NodeKind.packed, 'a list has a node of an unknown kind');
  if (kind === NodeKind.plain) list.append(reader.string());
  else list.adopt(checkedListpack(reader.string()));
  return kind;
}
