/** Moves one slot between shards, in the steps that `redis-cli --cluster reshard` takes, with clients served between. */

import { Call } from '../../engine/call.ts';
import type { Command } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Layout, Shard } from '../../features/cluster/layout.ts';
import { dropKeys, keysInSlot } from '../../features/cluster/slot-keys.ts';
import { dumpValue } from '../../rdb/values.ts';
import { ownedSlices, Slice } from '../../util/bytes/slice.ts';
import { type Coordinator, nextTurn } from './coordinator.ts';

const KEYS_PER_TURN = 100;

export class SlotMover {
  constructor(
    private readonly coordinator: Coordinator,
    private readonly layout: Layout,
    private readonly slot: number,
    private readonly target: Shard,
  ) {}

  /** Marks both ends, and moves every key but those to `leave`. */
  async begin(leave: ReadonlySet<string>): Promise<void> {
    const { slot, target } = this;
    const source = this.layout.ownerOf(slot);
    if ((source?.migrating.get(slot) ?? target) !== target) {
      throw new Error(`Slot ${slot} is already on its way to another shard`);
    }
    if (source === undefined || source === target) return;
    await this.bothIdle(source);
    target.importing.set(slot, source);
    source.migrating.set(slot, target);
    const keys = keysInSlot(source.servers.primary.engine, slot).filter((key) => !leave.has(key.toString()));
    for (let i = 0; i < keys.length; i += KEYS_PER_TURN) {
      this.migrateKeys(source, keys.slice(i, i + KEYS_PER_TURN));
      await nextTurn();
      await this.bothIdle(source);
    }
  }

  /** Moves the keys that are left, and gives the slot its new owner. */
  async finish(): Promise<void> {
    const { layout, slot, target } = this;
    await this.begin(new Set());
    const source = layout.ownerOf(slot);
    if (source !== undefined && source !== target)
      this.migrateKeys(source, keysInSlot(source.servers.primary.engine, slot));
    layout.assign(slot, target);
  }

  private bothIdle(source: Shard): Promise<void> {
    this.coordinator.requireOpen();
    const primaries = [source, this.target].map(({ servers }) => servers.primary);
    const down = primaries.find(({ isUp }) => !isUp);
    if (down !== undefined)
      throw new Error(`Slot ${this.slot} cannot move while the primary on port ${down.port} is down`);
    return this.coordinator.until('a script to end', () =>
      primaries.every(({ engine }) => !engine.dispatcher.isMidCommand),
    );
  }

  /** Nothing else runs meanwhile, so clients find each key at exactly one end. */
  private migrateKeys(source: Shard, keys: readonly Slice[]): void {
    const from = source.servers.primary.engine;
    for (const key of keys) {
      const stored = from.dispatcher.asUnit(() => from.store.databases[0].lookup(key, 'silent'));
      if (stored === undefined) continue;
      const payload = Slice.of(dumpValue(stored.value, false));
      restore(
        this.target.servers.primary.engine,
        ownedSlices(['RESTORE', key, stored.deadline ?? 0, payload, 'REPLACE', 'ABSTTL']),
      );
      dropKeys(from, [key]);
    }
  }
}

/** As a command, so that it is replicated and notified. The guards are not asked: this is no client's request. */
function restore(engine: Engine, argv: readonly Slice[]): void {
  const { commands, dispatcher } = engine;
  const call = new Call(
    engine,
    engine.internalClient('embedded'),
    commands.named('restore') as Command,
    argv,
    undefined,
  );
  dispatcher.startBatch();
  dispatcher.asUnit(() => dispatcher.execute(call));
  if (call.failed)
    throw new Error(`Cannot move the key '${argv[1]}': ${call.reply.take().subarray(1).toString().trim()}`);
}
