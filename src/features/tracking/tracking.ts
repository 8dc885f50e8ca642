/**
 * The server's half of client-side caching: telling a client when a key that it may have cached has changed.
 *
 * By default the server remembers which clients read each key, tells them once, and forgets them until they read it
 * again. In *broadcast* mode it remembers nothing: a client names prefixes, and hears of every change under them.
 * Keys are matched by name alone, in whichever database.
 */

import type { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import { Flag } from '../../engine/command.ts';
import type { Engine, InfoFields } from '../../engine/engine.ts';
import { HeapRoom, requireHeap } from '../../engine/heap-room.ts';
import { keysOf } from '../../engine/key-specs.ts';
import type { Tree } from '../../protocol/reply.ts';
import type { Database } from '../../store/database.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ChurnMap } from '../../util/churn-map.ts';
import { Readers } from './readers.ts';

export type Mode = 'default' | 'BCAST' | 'OPTIN' | 'OPTOUT';

export interface Tracker {
  readonly client: Client;
  mode: Mode;
  /** The id of the client that gets the messages instead; 0 for none. */
  redirect: number;
  isRedirectBroken: boolean;
  ignoresOwnWrites: boolean;
  prefixes: readonly string[];
  /** CLIENT CACHING: the next command is the exception to OPTIN or OPTOUT. */
  hasCachingOverride: boolean;
}

const PREFIX_BYTES = 32;

function prefixBytes(tracker: Tracker | undefined): number {
  return tracker?.prefixes.reduce((sum, prefix) => sum + PREFIX_BYTES + prefix.length, 0) ?? 0;
}

export class Tracking {
  private readonly trackers = new ChurnMap<Client, Tracker>();
  private readonly readers: Readers;
  private readonly heap: HeapRoom;
  private readonly broadcasters = new Set<Tracker>();
  /** What broadcasters will be told at the end of this turn of the event loop, by prefix. */
  private readonly pending = new Map<Tracker, Map<string, Set<string>>>();
  /** The change that is about to be signalled is an expiry or an eviction, so nobody's own write. */
  private isImplicitWrite = false;

  constructor(private readonly engine: Engine) {
    this.readers = new Readers(engine.store);
    this.heap = engine.service(HeapRoom);
    engine.clientClosed.on((client) => this.disable(client));
    engine.clientReset.on((client) => this.disable(client));
    engine.describingClient.on((client, details) => {
      const tracker = this.trackers.get(client);
      if (tracker === undefined) return;
      details.flags += `t${tracker.isRedirectBroken ? 'R' : ''}${tracker.mode === 'BCAST' ? 'B' : ''}`;
      details.redirect = tracker.redirect;
    });
  }

  of(client: Client): Tracker | undefined {
    return this.trackers.get(client);
  }

  enable(tracker: Tracker): void {
    const growth = prefixBytes(tracker) - prefixBytes(this.trackers.get(tracker.client));
    requireHeap(this.engine, prefixBytes(tracker));
    this.engine.store.arena.account(growth);
    const kept = Object.assign(this.trackers.get(tracker.client) ?? tracker, tracker);
    this.trackers.set(kept.client, kept);
    if (kept.mode === 'BCAST') this.broadcasters.add(kept);
    this.listen('on');
  }

  disable(client: Client): void {
    const tracker = this.trackers.get(client);
    if (tracker === undefined) return;
    this.trackers.delete(client);
    this.engine.store.arena.account(-prefixBytes(tracker));
    this.broadcasters.delete(tracker);
    this.pending.delete(tracker);
  }

  get clientsInfo(): InfoFields {
    return { tracking_clients: this.trackers.size };
  }

  get statsInfo(): InfoFields {
    return {
      tracking_total_keys: this.readers.keyCount,
      tracking_total_items: this.readers.itemCount,
      tracking_total_prefixes: new Set([...this.broadcasters].flatMap(({ prefixes }) => prefixes)).size,
    };
  }

  private listen(how: 'on' | 'off'): void {
    const { store, output, commandEnded, unitEnded } = this.engine;
    commandEnded[how](this.afterCommand);
    store.implicitWrite[how](this.onImplicitWrite);
    store.keyChanged[how](this.onKeyChanged);
    store.flushed[how](this.onFlushed);
    output.beforeFlush[how](this.broadcast);
    unitEnded[how](this.afterUnit);
  }

  private readonly afterCommand = ({ caller, command, argv, parent }: Call): void => {
    const tracker = this.trackers.get(caller);
    if (tracker === undefined || tracker.mode === 'BCAST') return;
    // A read-only script's keys are remembered as its commands read them, not as it declares them.
    const isRead = command.flags & Flag.readonly && command.group !== 'scripting';
    if (isRead && (tracker.mode === 'OPTIN') === tracker.hasCachingOverride) {
      for (const { index } of keysOf(command, argv)) this.remember(argv[index].toString(), tracker);
    }
    if (parent === undefined && caller.transaction === undefined && !command.name.startsWith('client|')) {
      tracker.hasCachingOverride = false;
    }
  };

  /** A key evicted from the tracking table is invalidated, since its next change would go unreported. */
  private readonly afterUnit = (): void => {
    if (this.trackers.size === 0 && this.readers.keyCount === 0) this.listen('off');
    const limit = this.engine.settings['tracking-table-max-keys'] || Infinity;
    while (this.readers.keyCount > limit) this.invalidate(this.readers.nextToForget(), undefined);
  };

  private readonly onImplicitWrite = (): void => {
    this.isImplicitWrite = true;
  };

  private readonly onKeyChanged = (_db: Database, bytes: Slice): void => {
    const key = bytes.toString();
    const writer = this.isImplicitWrite ? undefined : this.engine.dispatcher.current?.caller;
    this.isImplicitWrite = false;
    this.invalidate(key, writer);
    for (const tracker of this.broadcasters) {
      const prefix = tracker.prefixes.find((each) => key.startsWith(each));
      if (prefix === undefined || (tracker.ignoresOwnWrites && tracker.client === writer)) continue;
      const byPrefix = this.pending.get(tracker) ?? new Map<string, Set<string>>();
      this.pending.set(tracker, byPrefix.set(prefix, (byPrefix.get(prefix) ?? new Set<string>()).add(key)));
      this.engine.output.schedule();
    }
  };

  private readonly onFlushed = (): void => {
    this.readers.clear();
    for (const tracker of this.trackers.values()) this.send(tracker, undefined);
  };

  private readonly broadcast = (): void => {
    for (const [tracker, byPrefix] of this.pending) {
      for (const prefix of [...byPrefix.keys()].sort()) this.send(tracker, [...(byPrefix.get(prefix) ?? [])].sort());
    }
    this.pending.clear();
  };

  /** A read is never refused. With no room to remember it, the client is told at once not to cache the key. */
  private remember(key: string, tracker: Tracker): void {
    if (this.heap.isFull) this.send(tracker, [key]);
    else this.readers.add(key, tracker.client.id);
  }

  private invalidate(key: string, writer: Client | undefined): void {
    for (const id of this.readers.take(key)) {
      const client = this.engine.clients.get(id);
      const tracker = client && this.trackers.get(client);
      if (tracker === undefined || tracker.mode === 'BCAST') continue;
      if (!(tracker.ignoresOwnWrites && client === writer)) this.send(tracker, [key]);
    }
  }

  /** No keys means all of them. RESP2 has no pushes, so there the message can only go to a subscriber. */
  private send(tracker: Tracker, keys: readonly string[] | undefined): void {
    const { output, clients } = this.engine;
    const { client, redirect } = tracker;
    const target = redirect === 0 ? client : clients.get(redirect);
    const push = (to: Client, ...items: Tree[]): void =>
      output.push(to, (reply) => {
        reply.push(items.length);
        for (const item of items) reply.tree(item);
      });
    if (target === undefined) {
      tracker.isRedirectBroken = true;
      if (client.reply.protocol === 3) push(client, 'tracking-redir-broken', redirect);
    } else if (target.reply.protocol === 3) {
      push(target, 'invalidate', keys);
    } else if (redirect !== 0 && target.kind === 'pubsub') {
      push(target, 'message', '__redis__:invalidate', keys);
    }
  }
}
