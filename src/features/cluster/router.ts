/**
 * The cluster's guard. A node forwards nothing: it runs a request whose keys all lie in one slot that it serves, and
 * otherwise tells the client where to go, or why no node can serve it.
 *
 *     MOVED        another shard owns the slot; remember that
 *     ASK          the slot is on its way to another shard, and the keys are not here; go there this once
 *     TRYAGAIN     some of the keys have moved and some have not
 *     CROSSSLOT    the keys lie in several slots, even if one node owns them all
 *     CLUSTERDOWN  some slot has no primary
 */
import type { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import { Flag } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Verdict } from '../../engine/guards.ts';
import { keysOf } from '../../engine/key-specs.ts';
import { KeyPatterns } from '../../engine/ports/key-patterns.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { slotOfKey, slotOfPattern } from '../../util/hashes/hash-slot.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { dropShardSubscribers } from './channels.ts';
import type { Shard } from './layout.ts';
import { type ClusterView, clusterViewOf, portOf } from './membership.ts';

const CROSS_SLOT = new ReplyError("CROSSSLOT Keys in request don't hash to the same slot");
const TRY_AGAIN = new ReplyError('TRYAGAIN Multiple keys request during rehashing of slot');
const UNSERVED = new ReplyError('CLUSTERDOWN Hash slot not served');
const DOWN = new ReplyError('CLUSTERDOWN The cluster is down');
const DOWN_FOR_WRITES = new ReplyError('CLUSTERDOWN The cluster is down and only accepts read commands');

/** What a connection has told the router. */
export class Session {
  /** READONLY: it accepts a replica's possibly stale data. */
  readsReplicas = false;
  /** ASKING has been sent, for the next command or transaction. */
  willAsk = false;
  /** The present command or transaction came after ASKING. */
  isAsking = false;
}

/** The keys or shard channels that a request is routed by. */
interface RequestKeys {
  readonly keys: Slice[];
  /** Shard channels hash to slots like keys, but have no data to migrate. */
  isChannels: boolean;
}

export class Router {
  private readonly view: ClusterView;
  private readonly sessions = new WeakMap<Client, Session>();
  /** For a running script, the slot of the first key that it declared or used. */
  private readonly scriptSlots = new WeakMap<Call, number>();

  constructor(private readonly engine: Engine) {
    this.view = clusterViewOf(engine);
  }

  attach(): void {
    const { engine } = this;
    engine.guards.set('cluster', this.guard);
    engine.clientReset.on((client) => this.sessions.delete(client));
    engine.service(KeyPatterns).requested.on(checkSortPattern);
    engine.describingClient.on((client, details) => {
      if (this.sessions.get(client)?.readsReplicas) details.flags += 'r';
    });
    engine.tick.on(() => this.redirectWaiters());
    this.view.layout.slotLeft.on(this.onSlotLeft);
  }

  sessionOf(client: Client): Session {
    const session = this.sessions.get(client) ?? new Session();
    this.sessions.set(client, session);
    return session;
  }

  /** The layout outlives this server. */
  leave(): void {
    this.view.layout.slotLeft.off(this.onSlotLeft);
  }

  private readonly onSlotLeft = (shard: Shard, slot: number): void => {
    if (shard !== this.view.shard) return;
    dropShardSubscribers(this.engine, slot);
    this.redirectWaiters();
  };

  /** A client that waits on a key of a slot that has left would wait for ever. */
  private redirectWaiters(): void {
    const { engine, view } = this;
    for (const [client, { keys }] of engine.blocking.entries()) {
      if (keys.length === 0) continue;
      const slot = slotOfKey(keys[0]);
      const owner = view.layout.ownerOf(slot);
      if (!view.isHealthy) engine.blocking.unblock(client, DOWN);
      else if (owner !== view.shard && !view.shard.importing.has(slot))
        engine.blocking.unblock(client, owner === undefined ? UNSERVED : this.redirection('MOVED', slot, owner));
    }
  }

  private readonly guard = (call: Call): Verdict => {
    const { caller, command, parent } = call;
    if (caller.isReplaying) return undefined;
    const session = this.sessionOf(caller);
    if (parent !== undefined) return this.routeInScript(call, parent, session);
    if (caller.transaction === undefined && !this.engine.blocking.isBlocked(caller)) {
      session.isAsking = session.willAsk;
      session.willAsk = false;
    }
    const refusal = this.route(call, requestKeysOf(call), session);
    return refusal !== undefined && command.name === 'exec' ? this.abort(call, refusal) : refusal;
  };

  private route(call: Call, request: RequestKeys, session: Session): ReplyError | undefined {
    const { keys, isChannels } = request;
    if (keys.length === 0) return undefined;
    const { layout, shard, isPrimary } = this.view;
    const slot = slotOfKey(keys[0]);
    const owner = layout.ownerOf(slot);
    if (owner === undefined) return UNSERVED;
    for (let i = 1; i < keys.length; i++) if (slotOfKey(keys[i]) !== slot) return CROSS_SLOT;
    if (!this.view.isHealthy) {
      const refusal = this.refusalWhileDown(call, request);
      if (refusal !== undefined) return refusal;
    }
    if (isPrimary && (shard.migrating.has(slot) || shard.importing.has(slot))) {
      if (call.command.name === 'migrate') return undefined;
      const missing = isChannels ? 0 : keys.filter((key) => call.db.lookup(key, 'silent') === undefined).length;
      const target = shard.migrating.get(slot);
      if (target !== undefined && missing > 0)
        return missing < keys.length ? TRY_AGAIN : this.redirection('ASK', slot, target);
      if (shard.importing.has(slot) && (session.isAsking || call.command.flags & Flag.asking))
        return missing > 0 && keys.some((key) => !key.equals(keys[0])) ? TRY_AGAIN : undefined;
    }
    const mayServe = isPrimary || ((isChannels || session.readsReplicas) && !(call.flags & Flag.write));
    return owner === shard && mayServe ? undefined : this.redirection('MOVED', slot, owner);
  }

  private refusalWhileDown(call: Call, { isChannels }: RequestKeys): ReplyError | undefined {
    const { settings } = this.engine;
    if (isChannels) return settings['cluster-allow-pubsubshard-when-down'] ? undefined : DOWN;
    if (!settings['cluster-allow-reads-when-down']) return DOWN;
    return call.flags & Flag.write ? DOWN_FOR_WRITES : undefined;
  }

  private redirection(kind: 'MOVED' | 'ASK', slot: number, { servers: { primary } }: Shard): ReplyError {
    return new ReplyError(`${kind} ${slot} ${this.view.endpointOf(primary) ?? ''}:${portOf(primary)}`);
  }

  /** Other refusals of EXEC are reworded as EXECABORT. This one must stay as it is, for the client to follow. */
  private abort({ client, command, reply }: Call, { text }: ReplyError): Verdict {
    const { engine } = this;
    engine.endTransaction(client);
    engine.stats.of(command.id).rejected++;
    engine.stats.countError(text);
    reply.error(text);
    return 'drop';
  }

  /** A script cannot be redirected halfway, so it is only told what went wrong. */
  private routeInScript(call: Call, script: Call, session: Session): ReplyError | undefined {
    const request = requestKeysOf(call);
    const refusal = this.route(call, request, session);
    if (refusal !== undefined) return new ReplyError(`ERR ${scriptErrorText(refusal, call.command.name)}`);
    if (request.keys.length === 0) return undefined;
    const slot = slotOfKey(request.keys[0]);
    const scriptSlot = this.scriptSlots.get(script) ?? slotOfKey(requestKeysOf(script).keys[0] ?? request.keys[0]);
    this.scriptSlots.set(script, scriptSlot);
    if (slot === scriptSlot || !(script.flags & Flag.single_slot)) return undefined;
    return new ReplyError('ERR Script attempted to access keys that do not hash to the same slot');
  }
}

/** EXEC's keys are those of its queued commands. */
function requestKeysOf(call: Call): RequestKeys {
  const request: RequestKeys = { keys: [], isChannels: false };
  const requests = call.command.name === 'exec' ? (call.client.transaction?.queue ?? []) : [call];
  for (const { command, argv } of requests) {
    // A client may leave a channel wherever it is: the slot may have moved since it subscribed.
    if (command.name === 'sunsubscribe') continue;
    for (const { index, flags } of keysOf(command, argv)) {
      request.isChannels = flags.includes('not_key') && (request.isChannels || request.keys.length === 0);
      request.keys.push(argv[index]);
    }
  }
  return request;
}

function scriptErrorText(refusal: ReplyError, name: string): string {
  switch (refusal) {
    case DOWN_FOR_WRITES:
      return 'Script attempted to execute a write command while the cluster is down and readonly';
    case DOWN:
      return 'Script attempted to execute a command while the cluster is down';
    case CROSS_SLOT:
      return `Command '${name}' in script attempted to access keys that don't hash to the same slot`;
    case TRY_AGAIN:
      return `Unable to execute command '${name}' in script because undeclared keys were accessed during rehashing of the slot`;
    case UNSERVED:
      return 'Script attempted to access a slot not served';
    default:
      return 'Script attempted to access a non local key in a cluster node';
  }
}

function checkSortPattern({ argv }: Call, option: 'BY' | 'GET', pattern: Slice): void {
  if (slotOfPattern(pattern) === slotOfKey(argv[1]) || (option === 'GET' && pattern.is('#'))) return;
  throw new ReplyError(
    `ERR ${option} option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.`,
  );
}
