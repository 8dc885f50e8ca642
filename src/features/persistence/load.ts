/**
 * Loads a dump or an AOF. The work is a generator that yields after each chunk, so that the start of the server can
 * give clients a turn there, and DEBUG can run it to its end at once.
 */

import type { Engine } from '../../engine/engine.ts';
import { Durability, type Installation } from '../../engine/ports/durability.ts';
import * as fs from '../../platform/fs.ts';
import { Dataset } from '../../rdb/dataset.ts';
import { hasRdbSignature, type LoadOptions, RdbLoader } from '../../rdb/loader.ts';
import { PendingInput } from '../../rdb/pending-input.ts';
import { setImmediate, setTimeout, stopwatch } from '../../util/clock.ts';
import { attempt } from '../../util/errors.ts';
import { chunksOf } from '../../util/files.ts';
import { cannotLoad, Damage, FailedCommand } from './damage.ts';
import { Replay } from './replay.ts';

const CHUNK_BYTES = 256 * 1024;
/** Under `key-load-delay`, so that the delay is spread over the load. */
const SLOW_CHUNK_BYTES = 1024;
const SLICE_MS = 10;

/** Each step yields the number of keys or commands that it took in. */
export type Steps<T = void> = Generator<number, T>;

export class Load {
  /** Of the RDB data, once it has been read. */
  keysLoaded = 0;
  keysExpired = 0;
  private loadedBytes = 0;
  private totalBytes = 0;

  constructor(private readonly engine: Engine) {}

  *dump(path: string, how: Installation, options: LoadOptions): Steps {
    const chunks = this.chunks(path);
    try {
      this.totalBytes = fs.statSync(path).size;
      yield* this.rdb(chunks, how, options);
    } catch (error) {
      throw cannotLoad(path, error);
    } finally {
      chunks.return(undefined);
    }
  }

  /** `repair` truncates a torn or corrupt tail; `read only` skips it. */
  *aof(paths: readonly string[], mode: 'repair' | 'read only' = 'repair'): Steps {
    this.totalBytes = paths.reduce((sum, path) => sum + (attempt(() => fs.statSync(path).size) ?? 0), 0);
    this.engine.service(Durability).install(new Dataset(this.engine.store));
    for (const [index, path] of paths.entries()) {
      try {
        const wholeBytes = yield* this.aofFile(path, index === 0, index === paths.length - 1);
        if (mode === 'repair' && wholeBytes < fs.statSync(path).size) fs.truncateSync(path, wholeBytes);
      } catch (error) {
        throw cannotLoad(path, error);
      }
    }
  }

  /** Takes the steps, with turns for the clients between them. False if the server was stopped first. */
  async run(steps: Steps): Promise<boolean> {
    const { engine } = this;
    let turnAt = stopwatch() + SLICE_MS;
    let delayMs = 0;
    for (const count of steps) {
      delayMs += (count * engine.settings['key-load-delay']) / 1000;
      if (delayMs < 1 && stopwatch() < turnAt) continue;
      engine.service(Durability).reportLoading({ loadedBytes: this.loadedBytes, totalBytes: this.totalBytes });
      await new Promise((resolve) => (delayMs < 1 ? setImmediate(resolve) : setTimeout(resolve, delayMs)));
      if (engine.isStopped) return false;
      turnAt = stopwatch() + SLICE_MS;
      delayMs = 0;
    }
    return true;
  }

  private *chunks(path: string): Generator<Buffer> {
    for (const chunk of chunksOf(path, this.engine.settings['key-load-delay'] > 0 ? SLOW_CHUNK_BYTES : CHUNK_BYTES)) {
      this.loadedBytes += chunk.length;
      yield chunk;
    }
  }

  /** Takes chunks only until the RDB data ends, and returns what was left over. */
  private *rdb(chunks: Iterator<Buffer>, how: Installation, options: LoadOptions): Steps<PendingInput> {
    const loader = new RdbLoader(this.engine.store, { ...options, totalBytes: this.totalBytes });
    const { dataset } = loader;
    try {
      while (!loader.isDone) {
        const { value: chunk, done } = chunks.next();
        const before = dataset.keyCount;
        if (done) loader.end();
        else loader.feed(chunk);
        yield dataset.keyCount - before;
      }
      this.engine.service(Durability).install(dataset, how);
    } finally {
      loader.dispose();
    }
    this.keysLoaded = dataset.keyCount;
    this.keysExpired = dataset.expiredCount;
    return loader.pending;
  }

  /** The first file may start with RDB data. Before Redis 7, commands followed it in the same file. */
  private *aofFile(path: string, isFirst: boolean, isLast: boolean): Steps<number> {
    const chunks = this.chunks(path);
    try {
      const pending =
        isFirst && hasRdbSignature(headOf(path)) ? yield* this.rdb(chunks, 'replace', {}) : new PendingInput();
      return yield* this.commands(chunks, new Replay(this.engine, pending), path, isLast);
    } finally {
      chunks.return(undefined);
    }
  }

  /** Returns the length that the file should have. */
  private *commands(chunks: Iterable<Buffer>, replay: Replay, path: string, isLast: boolean): Steps<number> {
    const { settings, log } = this.engine;
    const { size } = fs.statSync(path);
    let wholeBytes: number;
    try {
      for (const chunk of chunks) {
        const before = replay.commandCount;
        replay.feed(chunk);
        yield replay.commandCount - before;
      }
      wholeBytes = replay.end();
    } catch (error) {
      if (!(error instanceof Damage) || error instanceof FailedCommand || !isLast) throw error;
      wholeBytes = replay.wholeUpTo(error.offset);
      if (size - wholeBytes > settings['aof-load-corrupt-tail-max-size']) throw error;
      log.warning(`Dropped the damaged last ${size - wholeBytes} bytes of ${path}: ${error.message}.`);
      return wholeBytes;
    }
    if (wholeBytes >= size) return wholeBytes;
    if (!isLast) throw new Damage('the file ends in the middle of a record, but it is not the last file', wholeBytes);
    if (!settings['aof-load-truncated'])
      throw new Damage('the last record is torn, and aof-load-truncated is no', wholeBytes);
    log.warning(
      `Dropped a torn last record: truncated ${path} by ${size - wholeBytes} bytes, at offset ${wholeBytes}.`,
    );
    return wholeBytes;
  }
}

/** Enough of the file to hold an RDB's signature and auxiliary fields. */
export function headOf(path: string): Buffer {
  const [head = Buffer.alloc(0)] = chunksOf(path, 4096);
  return head;
}
