/**
 * Receives the snapshot of a full resync. It is decoded as it arrives, into tables that no client sees, so the replica
 * serves its old data meanwhile, and still has all of it if the transfer fails.
 */

import type { Dataset } from '../../rdb/dataset.ts';
import { RdbLoader } from '../../rdb/loader.ts';
import type { Store } from '../../store/store.ts';
import { NO_BYTES } from '../../util/bytes/slice.ts';
import { setImmediate, stopwatch } from '../../util/clock.ts';
import type { Wire } from './wire.ts';

const SLICE_MS = 2;

export class Transfer {
  /** Zero for a snapshot that ends with a mark, and -1 until its header has come. */
  totalBytes = -1;
  readBytes = 0;
  private turnAt = 0;

  constructor(
    private readonly store: Store,
    private readonly wire: Wire,
  ) {}

  /** The caller installs the dataset, or disposes of it. */
  async receive(): Promise<Dataset> {
    const header = await this.wire.line();
    const [, mark, length] = /^\$(?:EOF:(.{40})|(\d{1,15}))$/.exec(header) ?? [];
    if (mark === undefined && length === undefined) throw new Error(`it sent ${header} in place of a snapshot`);
    this.totalBytes = Number(length ?? 0);
    const loader = new RdbLoader(this.store);
    try {
      await (mark === undefined ? this.readCounted(loader) : this.readMarked(loader, Buffer.from(mark, 'latin1')));
      return loader.end();
    } catch (error) {
      loader.dispose();
      throw error;
    }
  }

  private async readCounted(loader: RdbLoader): Promise<void> {
    while (this.readBytes < this.totalBytes) {
      const chunk = await this.wire.chunk();
      const wanted = this.totalBytes - this.readBytes;
      this.wire.putBack(chunk.subarray(wanted));
      await this.load(loader, chunk.subarray(0, wanted));
    }
  }

  /** The last bytes to have come may be the mark, so they are always kept back from the loader. */
  private async readMarked(loader: RdbLoader, mark: Buffer): Promise<void> {
    for (let tail: Buffer = NO_BYTES; !tail.equals(mark); ) {
      if (loader.isDone) throw new Error('its snapshot does not end with the mark that it announced');
      const bytes = Buffer.concat([tail, await this.wire.chunk()]);
      tail = bytes.subarray(-mark.length);
      await this.load(loader, bytes.subarray(0, -mark.length));
    }
  }

  private async load(loader: RdbLoader, bytes: Buffer): Promise<void> {
    this.readBytes += bytes.length;
    loader.feed(bytes);
    if (stopwatch() < this.turnAt) return;
    await new Promise((resolve) => setImmediate(resolve));
    this.turnAt = stopwatch() + SLICE_MS;
  }
}
