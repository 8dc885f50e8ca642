/** What the commands share: a server's parser, serializer and compiled paths, and access to documents. */
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { type CommandSpec, command, type Declaration } from '../../../engine/command.ts';
import type { Engine } from '../../../engine/engine.ts';
import { requireHeap } from '../../../engine/heap-room.ts';
import { keyAt } from '../../../engine/key-specs.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { ReplyError, WRONG_TYPE } from '../../../util/reply-error.ts';
import { JsonDocument } from '../document.ts';
import type { Precision } from '../floats.ts';
import { JsonParser } from '../parser.ts';
import { compilePath } from '../path/compiler.ts';
import type { JsonPath } from '../path/syntax.ts';
import { JsonSerializer } from '../serializer.ts';
import type { Json } from '../tree.ts';
import { isUtf8 } from '../utf8.ts';
import { NO_KEY, NOT_JSON, NOT_UTF8 } from './errors.ts';

export const LEGACY_ROOT: JsonPath = compilePath('.');

const MAX_CACHED_PATHS = 512;
const LONGEST_CACHED_PATH = 256;

export class JsonContext {
  readonly serializer = new JsonSerializer();
  private readonly parser: JsonParser;
  private readonly paths = new Map<string, JsonPath>();
  private lastPath = LEGACY_ROOT;

  constructor(engine: Engine) {
    this.parser = new JsonParser((bytes) => requireHeap(engine, bytes));
  }

  path(word: Slice): JsonPath {
    if (!spells(word, this.lastPath.text)) {
      if (word.length > LONGEST_CACHED_PATH) return compilePath(utf8(word).toString());
      this.lastPath = this.paths.get(word.toString()) ?? this.remember(compilePath(utf8(word).toString()));
    }
    return this.lastPath;
  }

  /** The next argument, or else the root. */
  optionalPath(args: Args): JsonPath {
    return args.isDone ? LEGACY_ROOT : this.path(args.next());
  }

  parse(word: Slice, precision?: Precision): Json {
    return this.parser.parse(utf8(word), precision);
  }

  /** For a value that is not to be stored as it is. RedisJSON starts these syntax errors with ERR, and no others. */
  parseOperand(word: Slice): Json {
    try {
      return this.parse(word);
    } catch (error) {
      const needsCode = error instanceof ReplyError && / column \d+$/.test(error.text);
      throw needsCode ? new ReplyError(`ERR ${error.text}`) : error;
    }
  }

  private remember(path: JsonPath): JsonPath {
    if (this.paths.size === MAX_CACHED_PATHS) this.paths.clear();
    this.paths.set(path.text, path);
    return path;
  }
}

interface JsonCommandSpec extends Omit<CommandSpec, 'run'> {
  run(call: Call, args: Args, context: JsonContext): void;
}

/** By default its one key is its first argument. A key of another type gets RedisJSON's own error. */
export function jsonCommand({ run, ...spec }: JsonCommandSpec): Declaration {
  const isWrite = spec.flags.includes('write');
  return command({
    keys: [keyAt(1, isWrite ? 'RW' : 'RO')],
    ...spec,
    run(call, args) {
      const { store } = call.engine;
      const { dirty } = store;
      try {
        run(call, args, call.engine.service(JsonContext));
      } catch (error) {
        throw error === WRONG_TYPE ? NOT_JSON : error;
      } finally {
        // A module's write invalidates WATCH and client-side caches even when it changes nothing.
        if (isWrite && store.dirty === dirty) store.keyChanged.emit(call.db, call.argv[1]);
      }
    },
  });
}

/** Edits a document that must exist. The event is named after the command. */
export function edit<R extends {}>({ db, command }: Call, key: Slice, change: (document: JsonDocument) => R): R {
  const result = db.update(key, JsonDocument, command.name, change);
  if (result === undefined) throw NO_KEY;
  return result;
}

export function utf8(word: Slice): Slice {
  if (!isUtf8(word)) throw NOT_UTF8;
  return word;
}

function spells(word: Slice, text: string): boolean {
  if (word.length !== text.length) return false;
  for (let i = 0; i < text.length; i++) if (word.at(i) !== text.charCodeAt(i)) return false;
  return true;
}
