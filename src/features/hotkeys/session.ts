/** One run of hot-key tracking. It listens to the dispatcher from its start until it is stopped. */
import type { Call } from '../../engine/call.ts';
import type { Engine, InfoFields } from '../../engine/engine.ts';
import { keysOf } from '../../engine/key-specs.ts';
import { OwnSlots } from '../../engine/ports/own-slots.ts';
import { cpuUsage } from '../../platform/host.ts';
import type { Tree } from '../../protocol/reply.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { stopwatch } from '../../util/clock.ts';
import { SLOT_COUNT, slotOfKey } from '../../util/hashes/hash-slot.ts';
import { HeavyHitters } from './heavy-hitters.ts';

export interface Plan {
  readonly metrics: ReadonlySet<'CPU' | 'NET'>;
  count: number;
  milliseconds: number;
  /** One command in this many is counted towards its keys. */
  sampleRatio: number;
  slots: ReadonlySet<number> | undefined;
}

class Cost {
  microseconds = 0;
  bytes = 0;

  add(microseconds: number, bytes: number): void {
    this.microseconds += microseconds;
    this.bytes += bytes;
  }
}

export class Session {
  private readonly startedAt: number;
  private stoppedAt: number | undefined = undefined;
  private readonly cpuAtStart = cpuUsage();
  private readonly byTime: HeavyHitters | undefined;
  private readonly byBytes: HeavyHitters | undefined;
  private readonly all = new Cost();
  private readonly selected = new Cost();
  private readonly sampled = new Cost();
  private ownMilliseconds = 0;
  private replyStart = 0;

  constructor(
    private readonly engine: Engine,
    private readonly plan: Readonly<Plan>,
  ) {
    const { arena, now } = engine.store;
    this.startedAt = now;
    this.byTime = plan.metrics.has('CPU') ? new HeavyHitters(arena) : undefined;
    this.byBytes = plan.metrics.has('NET') ? new HeavyHitters(arena) : undefined;
    engine.commandStarting.on(this.onStart);
    engine.commandEnded.on(this.onEnd);
  }

  /** A session whose time is up is stopped when that is first noticed, by a command or by this question. */
  get isActive(): boolean {
    const deadline = this.startedAt + this.plan.milliseconds;
    if (this.engine.store.now >= deadline) this.stop(deadline);
    return this.stoppedAt === undefined;
  }

  stop(at: number = this.engine.store.now): void {
    this.stoppedAt ??= at;
    this.engine.commandStarting.off(this.onStart);
    this.engine.commandEnded.off(this.onEnd);
  }

  dispose(): void {
    this.stop();
    this.byTime?.keep(0);
    this.byBytes?.keep(0);
  }

  info(): InfoFields {
    return {
      'hotkeys-tracking-active': Number(this.isActive),
      'hotkeys-cmd-cpu-time': Math.floor(this.ownMilliseconds),
    };
  }

  report(): Tree {
    const { engine, byTime, byBytes, all, selected, sampled, cpuAtStart } = this;
    const { count, sampleRatio, slots } = this.plan;
    const showsSampled = slots !== undefined && sampleRatio > 1;
    const cpu = cpuUsage();
    const listed = (hitters: HeavyHitters): Tree =>
      hitters.top(count).flatMap(({ key, weight }) => [key, Math.ceil(weight)]);
    return {
      'tracking-active': Number(this.isActive),
      'sample-ratio': sampleRatio,
      'selected-slots': rangesOf(slots ?? engine.service(OwnSlots)),
      ...(showsSampled && { 'sampled-commands-selected-slots-us': Math.ceil(sampled.microseconds) }),
      ...(slots && { 'all-commands-selected-slots-us': Math.ceil(selected.microseconds) }),
      'all-commands-all-slots-us': Math.ceil(all.microseconds),
      ...(showsSampled && { 'net-bytes-sampled-commands-selected-slots': sampled.bytes }),
      ...(slots && { 'net-bytes-all-commands-selected-slots': selected.bytes }),
      'net-bytes-all-commands-all-slots': all.bytes,
      'collection-start-time-unix-ms': this.startedAt,
      'collection-duration-ms': (this.stoppedAt ?? engine.store.now) - this.startedAt,
      ...(byTime && {
        'total-cpu-time-user-ms': Math.floor((cpu.user - cpuAtStart.user) / 1000),
        'total-cpu-time-sys-ms': Math.floor((cpu.system - cpuAtStart.system) / 1000),
      }),
      ...(byBytes && { 'total-net-bytes': byBytes.total }),
      ...(byTime && { 'by-cpu-time-us': listed(byTime) }),
      ...(byBytes && { 'by-net-bytes': listed(byBytes) }),
    };
  }

  private readonly onStart = (call: Call): void => {
    if (call.client === call.caller) this.replyStart = call.reply.length;
  };

  /** A script is charged to the keys that it declares, and a transaction's commands each to their own. */
  private readonly onEnd = (call: Call, microseconds: number): void => {
    if (call.client !== call.caller || !this.isActive) return;
    const began = stopwatch();
    const keys = keysOf(call.command, call.argv).map(({ index }) => call.argv[index]);
    if (keys.length === 0) return;
    this.charge(keys, microseconds, requestBytes(call.argv) + Math.max(call.reply.length - this.replyStart, 0));
    this.ownMilliseconds += stopwatch() - began;
  };

  private charge(keys: readonly Slice[], microseconds: number, bytes: number): void {
    const { slots, sampleRatio } = this.plan;
    this.all.add(microseconds, bytes);
    if (slots !== undefined && !slots.has(slotOfKey(keys[0]))) return;
    this.selected.add(microseconds, bytes);
    if (sampleRatio > 1 && this.engine.random.below(sampleRatio) > 0) return;
    this.sampled.add(microseconds, bytes);
    for (const key of keys) {
      const name = key.toString();
      this.byTime?.add(name, microseconds / keys.length);
      this.byBytes?.add(name, Math.floor(bytes / keys.length));
    }
  }
}

/** The size of the request in RESP. */
function requestBytes(argv: readonly Slice[]): number {
  const header = (count: number): number => `*${count}\r\n`.length;
  return argv.reduce((sum, { length }) => sum + header(length) + length + '\r\n'.length, header(argv.length));
}

/** Each run of slots as its first and last, or as its only one. */
function rangesOf(slots: { has(slot: number): boolean }): number[][] {
  const ranges: number[][] = [];
  for (let slot = 0; slot < SLOT_COUNT; slot++) {
    if (!slots.has(slot)) continue;
    if (slot > 0 && slots.has(slot - 1)) ranges[ranges.length - 1][1] = slot;
    else ranges.push([slot]);
  }
  return ranges;
}
