/**
 * A full resync: sends replicas the dataset as it was at one offset of the history, as an RDB file.
 *
 * The file has two framings. `$EOF:<mark>` opens one that ends with the same mark, so it can be streamed while it is
 * encoded (diskless replication). `$<length>` opens one that must be whole first: Redis writes it to disk, and here it
 * waits in memory.
 */

import type { Engine } from '../../engine/engine.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { FunctionLibraries } from '../../engine/ports/function-libraries.ts';
import { type SnapshotJob, Snapshots } from '../../engine/snapshots.ts';
import { type Encoder, RdbEncoder } from '../../rdb/encoder.ts';
import { messageOf } from '../../util/errors.ts';
import { MB } from '../../util/numbers/units.ts';
import { NO_DATABASE, type ReplicationHistory, uniqueId } from './history.ts';
import type { ReplconfOptions, Replica } from './replica.ts';

/** With this much waiting for a replica, backpressure pauses the snapshot's scan. */
const HIGH_WATER_MARK_BYTES = 4 * MB;

export class FullSync implements SnapshotJob {
  private readonly replicas = new Set<Replica>();
  private hasBegun = false;
  private readonly mark: string | undefined;
  private readonly filter: ReplconfOptions['filter'];
  private gathered: Buffer[] = [];

  constructor(
    private readonly engine: Engine,
    private readonly history: ReplicationHistory,
    first: Replica,
  ) {
    this.mark = this.wantsMark(first) ? uniqueId() : undefined;
    this.filter = first.replconf.filter;
    this.replicas.add(first);
  }

  get hasBackpressure(): boolean {
    for (const replica of this.replicas) if (replica.unsentBytes > HIGH_WATER_MARK_BYTES) return true;
    return false;
  }

  /** Until it begins, a snapshot can be shared by replicas that want the same framing and filter. */
  admit(replica: Replica): boolean {
    const isAlike = this.wantsMark(replica) === (this.mark !== undefined) && replica.replconf.filter === this.filter;
    if (this.hasBegun || this.replicas.size === 0 || !isAlike) return false;
    this.replicas.add(replica);
    return true;
  }

  leave(replica: Replica): void {
    if (this.replicas.delete(replica) && this.replicas.size === 0) this.engine.service(Snapshots).cancel(this);
  }

  begin(): Encoder {
    const { history, engine, mark } = this;
    this.hasBegun = true;
    // A primary sends SELECT again for the new replicas. A replica cannot, so `repl-stream-db` names the database.
    if (engine.role === 'master') history.db = NO_DATABASE;
    for (const replica of this.replicas) {
      if (!replica.replconf.isRdbOnly) replica.cursor = history.offset;
      if (replica.protocol === 'psync') replica.send(`+FULLRESYNC ${history.id} ${history.offset}\r\n`);
      replica.awaitsAck = mark !== undefined;
    }
    if (mark !== undefined) this.open(`EOF:${mark}`);
    return this.encoder((chunk) => (mark === undefined ? this.gathered.push(chunk) : this.send(chunk)));
  }

  end(): void {
    const { gathered, mark } = this;
    if (mark === undefined) this.open(gathered.reduce((sum, chunk) => sum + chunk.length, 0));
    for (const chunk of mark === undefined ? gathered : [mark]) this.send(chunk);
    for (const replica of this.replicas) replica.complete();
    this.gathered = [];
    this.replicas.clear();
  }

  fail(error: unknown): void {
    this.engine.log.warning(`Could not encode a snapshot for replicas: ${messageOf(error)}`);
    for (const { client } of this.replicas) this.engine.closeClient(client);
  }

  private encoder(emit: (chunk: Buffer) => void): Encoder {
    const { engine, history, filter } = this;
    const properties = {
      'repl-stream-db': Math.max(history.db, 0),
      'repl-id': history.id,
      'repl-offset': history.offset,
    };
    if (filter === undefined) return engine.service(Durability).encoder(emit, properties);
    const libraries = filter === 'functions' ? engine.service(FunctionLibraries).sources() : [];
    const keyless = new RdbEncoder(engine.store, { properties, libraries }, emit);
    return { add: () => undefined, end: () => keyless.end() };
  }

  private wantsMark({ replconf: { supportsEof, filter } }: Replica): boolean {
    return supportsEof && (this.engine.settings['repl-diskless-sync'] || filter !== undefined);
  }

  private open(header: string | number): void {
    for (const replica of this.replicas) replica.state = 'send_bulk';
    this.send(`$${header}\r\n`);
  }

  private send(bytes: Buffer | string): void {
    for (const replica of this.replicas) replica.send(bytes);
  }
}
