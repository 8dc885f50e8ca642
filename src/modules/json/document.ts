/**
 * The value type: a JSON document at a key. Every edit of its tree goes through this class, which keeps a running
 * total of the tree's weight by adding what comes in and subtracting what goes out, and so never walks the rest.
 */
import { ModuleValue, type TaggedForm } from '../../rdb/module-value.ts';
import type { Digest } from '../../store/digest.ts';
import type { Plain } from '../../store/plain.ts';
import type { Resources, ValueView } from '../../store/value.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { CborEncoder } from './cbor/encoder.ts';
import { TOO_LONG } from './parser.ts';
import { findMatches, findValues } from './path/evaluator.ts';
import { changeInTurn, type Match } from './path/match.ts';
import { type JsonPath, mayRepeat } from './path/syntax.ts';
import { jsonFromPlain, jsonToPlain } from './plain.ts';
import { loadJson } from './rdb.ts';
import { JsonSerializer } from './serializer.ts';
import {
  ArrayNode,
  childOf,
  isObject,
  type Json,
  type JsonArray,
  type JsonObject,
  MAX_LENGTH,
  ObjectNode,
} from './tree.ts';
import { copyOf, SLOT_BYTES, weigh, weighItems, weighMember } from './walks.ts';

const DOCUMENT_BYTES = 72;

export interface JsonDocumentView extends ValueView {
  readonly root: Json;
  /** The values that a path matches, in the order of the walk. Throws a ReplyError for a bad or too costly path. */
  select(path: JsonPath): Json[];
  /** As `select`, with the way to each. */
  find(path: JsonPath): Match[];
}

export class JsonDocument extends ModuleValue {
  static readonly typeName = 'ReJSON-RL';
  static readonly rdb: TaggedForm<JsonDocument> = {
    version: 4,
    oldestVersion: 0,
    save: (writer, document) => writer.stringInSteps(document.encode()),
    load: (reader, resources) => new JsonDocument(resources, loadJson(reader)),
  };

  declare readonly view: JsonDocumentView;
  private weight = 0;
  /** The encoders of saves that have begun, and not yet read the whole tree. */
  private encoders: Set<CborEncoder> | undefined = undefined;

  constructor(
    resources: Resources,
    private tree: Json,
  ) {
    super(resources);
    this.grow(weigh(tree));
  }

  static fromPlain(resources: Resources, plain: unknown): JsonDocument {
    return new JsonDocument(resources, jsonFromPlain(plain));
  }

  get root(): Json {
    return this.tree;
  }

  get memoryUsage(): number {
    return DOCUMENT_BYTES + this.weight;
  }

  override get heapBytes(): number {
    return this.memoryUsage;
  }

  select(path: JsonPath): Json[] {
    return findValues(path, this.tree, this.weight);
  }

  find(path: JsonPath): Match[] {
    return findMatches(path, this.tree, this.weight);
  }

  /** What is at the place now, which an edit may have changed or removed since it was found. */
  valueAt({ parent, key }: Match): Json | undefined {
    return parent === undefined ? this.tree : childOf(this.valueAt(parent), key);
  }

  /** Replaces a value or adds a member, and says whether there was such a place. The value is now the document's. */
  set({ parent, key }: Match, json: Json): boolean {
    if (parent === undefined) {
      this.beforeEdit();
      this.tree = json;
      this.grow(weigh(json) - this.weight);
      return true;
    }
    const container = this.valueAt(parent);
    if (typeof key === 'string' && container instanceof ObjectNode) this.setMember(container, key, json);
    else if (typeof key === 'number' && container instanceof ArrayNode && key < container.length) {
      this.editItems(container, key, 1, 1, () => container.set(key, json));
    } else return false;
    return true;
  }

  /** Replaces each scalar for which `change` has a result. If `change` throws, none is replaced. */
  revise<T extends Json>(
    path: JsonPath,
    change: (json: Json, parent: Json | undefined) => T | undefined,
  ): (T | undefined)[] {
    const matches = this.find(path);
    const results =
      matches.length > 1 && mayRepeat(path)
        ? changeInTurn(matches, change)
        : matches.map(({ value, parent }) => change(value, parent?.value));
    for (let i = 0; i < matches.length; i++) {
      const result = results[i];
      if (result !== undefined) this.set(matches[i], result);
    }
    return results;
  }

  /** Applies a JSON Merge Patch, and says whether the place still exists. The patch is now the document's. */
  merge(place: Match, patch: Json): boolean {
    const target = this.valueAt(place);
    if (target === undefined) return false;
    if (!isObject(patch)) return this.set(place, patch);
    if (!isObject(target)) this.set(place, new ObjectNode());
    this.beforeEdit();
    this.mergeMembers(this.valueAt(place) as ObjectNode, patch);
    return true;
  }

  /** Takes what `outermost` returns, without the root. A repeated index removes the next item too. Returns the count. */
  remove(matches: readonly Match[]): number {
    let count = 0;
    const indexes = new Map<ArrayNode, number[]>();
    for (const { parent, key } of matches) {
      const container = (parent as Match).value as ObjectNode | ArrayNode;
      if (container instanceof ObjectNode) count += Number(this.deleteMember(container, key as string));
      else if (indexes.has(container)) indexes.get(container)?.push(key as number);
      else indexes.set(container, [key as number]);
    }
    for (const [array, list] of indexes) {
      // Without repeats, one pass removes them all.
      const batches = list.some((index, i) => index === list[i - 1]) ? list.map((index) => [index]) : [list];
      for (const batch of batches) {
        if (batch[0] >= array.length) continue;
        this.removeItems(array, batch);
        count += batch.length;
      }
    }
    return count;
  }

  /** Here and below, the array is one of this document's. Returns its new length. */
  insert(array: JsonArray, index: number, items: readonly Json[]): number {
    this.editItems(array, index, 0, items.length, () => (array as ArrayNode).insert(index, items));
    return array.length;
  }

  pop(array: JsonArray, index: number): Json {
    const item = array.at(index);
    this.removeItems(array as ArrayNode, [index]);
    return item;
  }

  /** Keeps the items from `start` to before `end`, and returns their number. */
  trim(array: JsonArray, start: number, end: number): number {
    this.beforeEdit();
    this.grow(-weighItems(array, 0, start) - weighItems(array, end, array.length));
    (array as ArrayNode).keep(start, end);
    return array.length;
  }

  clone(): JsonDocument {
    return new JsonDocument(this.resources, copyOf(this.tree));
  }

  digest(digest: Digest): void {
    digest.append(new JsonSerializer().serialize(this.tree));
  }

  toPlain(): Plain {
    return jsonToPlain(this.tree);
  }

  /** The CBOR of the tree as it is now, a step at a time. */
  private encode(): Generator<void, Slice> {
    const encoder = new CborEncoder(this.tree);
    if (!encoder.advance()) this.encoders = (this.encoders ?? new Set()).add(encoder);
    return this.continueEncoding(encoder);
  }

  private *continueEncoding(encoder: CborEncoder): Generator<void, Slice> {
    while (!encoder.advance()) yield;
    this.encoders?.delete(encoder);
    return encoder.result();
  }

  /** A save that is under way reads the rest of the tree first. */
  private beforeEdit(): void {
    this.changes++;
    if (this.encoders === undefined) return;
    for (const encoder of this.encoders) while (!encoder.advance());
    this.encoders = undefined;
  }

  private grow(bytes: number): void {
    if (bytes === 0) return;
    this.weight += bytes;
    this.account(this.memoryUsage);
  }

  private setMember(object: ObjectNode, name: string, json: Json): void {
    const old = object.get(name);
    if (old === undefined && object.length === MAX_LENGTH) throw TOO_LONG;
    this.beforeEdit();
    object.set(name, json);
    this.grow(old === undefined ? weighMember(name, json) : weigh(json) - weigh(old));
  }

  private deleteMember(object: ObjectNode, name: string): boolean {
    const old = object.get(name);
    if (old === undefined) return false;
    this.beforeEdit();
    object.delete(name);
    this.grow(-weighMember(name, old));
    return true;
  }

  private mergeMembers(target: ObjectNode, patch: JsonObject): void {
    for (const [i, name] of patch.names.entries()) {
      const value = patch.at(i);
      if (value === null) this.deleteMember(target, name);
      else if (!isObject(value)) this.setMember(target, name, value);
      else {
        if (!isObject(target.get(name))) this.setMember(target, name, new ObjectNode());
        this.mergeMembers(target.get(name) as ObjectNode, value);
      }
    }
  }

  /** Runs an edit that puts `added` items in the place of `removed` ones. */
  private editItems(array: JsonArray, index: number, removed: number, added: number, change: () => void): void {
    this.beforeEdit();
    const wasPacked = array.precision !== undefined;
    const untouched = array.length - removed;
    const before = weighItems(array, index, index + removed);
    change();
    if (wasPacked && array.precision === undefined) {
      this.grow(weighItems(array, 0, array.length) - before - untouched * SLOT_BYTES);
    } else {
      this.grow(weighItems(array, index, index + added) - before);
    }
  }

  private removeItems(array: ArrayNode, indexes: readonly number[]): void {
    this.beforeEdit();
    this.grow(-indexes.reduce((bytes, index) => bytes + weighItems(array, index, index + 1), 0));
    array.remove(indexes);
  }
}
