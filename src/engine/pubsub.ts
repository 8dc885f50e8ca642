/**
 * The subscriptions. Delivery is at most once: a message goes straight into each subscriber's output buffer, so a
 * client that is not subscribed at that moment never sees it.
 */

import { type Protocol, Reply } from '../protocol/reply.ts';
import type { Store } from '../store/store.ts';
import { Slice } from '../util/bytes/slice.ts';
import { ChurnMap, ChurnSet, type ReadonlyChurnSet } from '../util/churn-map.ts';
import { globMatches } from '../util/glob.ts';
import { ReplyError } from '../util/reply-error.ts';
import type { Call } from './call.ts';
import type { Client } from './client.ts';
import type { Engine } from './engine.ts';

const ALLOWED_WHILE_SUBSCRIBED = /^([ps]?(un)?subscribe|ping|quit|reset)$/;
const KEPT_ENCODER_BYTES = 64 * 1024;
/** What a topic takes, and what each subscriber adds beside a copy of its name. */
const TOPIC_BYTES = 400;
const SUBSCRIBER_BYTES = 180;
const NONE = new ChurnSet<never>();

/** One kind of subscription, indexed both ways. Topics are byte strings. */
export class Subscriptions {
  readonly byTopic = new ChurnMap<string, ChurnSet<Client>>();
  private readonly byClient = new ChurnMap<Client, ChurnSet<string>>();

  constructor(
    private readonly store: Store,
    /** What sets this kind's commands and messages apart: `psubscribe`, `smessage`. */
    readonly prefix: '' | 'p' | 's',
  ) {}

  topicsOf(client: Client): ReadonlyChurnSet<string> {
    return this.byClient.get(client) ?? NONE;
  }

  clientsOf(topic: string): ReadonlyChurnSet<Client> {
    return this.byTopic.get(topic) ?? NONE;
  }

  add(client: Client, topic: string): void {
    if (this.topicsOf(client).has(topic)) return;
    this.store.arena.account(subscriptionBytes(topic, !this.byTopic.has(topic)));
    this.byTopic.set(topic, (this.byTopic.get(topic) ?? new ChurnSet<Client>()).add(client));
    this.byClient.set(client, (this.byClient.get(client) ?? new ChurnSet<string>()).add(topic));
  }

  remove(client: Client, topic: string): void {
    if (!this.topicsOf(client).has(topic)) return;
    unlink(this.byTopic, topic, client);
    unlink(this.byClient, client, topic);
    this.store.arena.account(-subscriptionBytes(topic, !this.byTopic.has(topic)));
  }
}

export function subscriptionBytes({ length }: string | Slice, isOnlyOne: boolean): number {
  return SUBSCRIBER_BYTES + length + (isOnlyOne ? TOPIC_BYTES : 0);
}

function unlink<K, V>(index: ChurnMap<K, ChurnSet<V>>, key: K, value: V): void {
  const values = index.get(key);
  if (values?.delete(value) && values.size === 0) index.delete(key);
}

export class PubSub {
  readonly channels: Subscriptions;
  readonly patterns: Subscriptions;
  readonly shardChannels: Subscriptions;
  readonly kinds: readonly Subscriptions[];
  readonly subscribers = new ChurnSet<Client>();
  /** A message is encoded once for each protocol, however many clients get it. */
  private readonly encoder = new Reply();

  constructor(private readonly engine: Engine) {
    this.channels = new Subscriptions(engine.store, '');
    this.patterns = new Subscriptions(engine.store, 'p');
    this.shardChannels = new Subscriptions(engine.store, 's');
    this.kinds = [this.channels, this.patterns, this.shardChannels];
    const forget = (client: Client): void => {
      for (const kind of this.kinds) for (const topic of kind.topicsOf(client)) kind.remove(client, topic);
      this.updateMode(client);
    };
    engine.clientClosed.on(forget);
    engine.clientReset.on(forget);
  }

  subscribe(client: Client, kind: Subscriptions, topic: string): void {
    kind.add(client, topic);
    this.updateMode(client);
    this.confirm(client, kind, 'subscribe', topic);
  }

  /** Without a topic, it only confirms that there was nothing to leave. */
  unsubscribe(client: Client, kind: Subscriptions, topic: string | undefined): void {
    if (topic !== undefined) kind.remove(client, topic);
    this.updateMode(client);
    this.confirm(client, kind, 'unsubscribe', topic);
  }

  /** Returns the number of deliveries. */
  publish(channel: Slice, message: Slice): number {
    if (this.subscribers.size === 0) return 0;
    let count = this.deliver(this.channels.clientsOf(channel.toString()), ['message', channel, message]);
    this.patterns.byTopic.forEach((clients, pattern) => {
      if (globMatches(Slice.from(pattern), channel))
        count += this.deliver(clients, ['pmessage', pattern, channel, message]);
    });
    return count;
  }

  publishToShard(channel: Slice, message: Slice): number {
    return this.deliver(this.shardChannels.clientsOf(channel.toString()), ['smessage', channel, message]);
  }

  private deliver(clients: ReadonlyChurnSet<Client>, words: readonly (Slice | string)[]): number {
    const count = clients.size;
    let encoded: Slice | undefined;
    clients.forEach((client) => {
      if (encoded === undefined || this.encoder.protocol !== client.reply.protocol) {
        encoded = this.encode(words, client.reply.protocol);
      }
      const bytes = encoded;
      this.engine.output.push(client, (reply) => reply.raw(bytes));
    });
    if (this.encoder.buffer.length > KEPT_ENCODER_BYTES) this.encoder.release();
    return count;
  }

  private encode(words: readonly (Slice | string)[], protocol: Protocol): Slice {
    const { encoder } = this;
    encoder.protocol = protocol;
    encoder.push(words.length);
    for (const word of words) encoder.bulk(word);
    return Slice.of(encoder.take());
  }

  /** Confirmations are the command's reply, yet like pushes they go out even under CLIENT REPLY OFF. */
  private confirm(client: Client, kind: Subscriptions, verb: string, topic: string | undefined): void {
    const counted = kind === this.shardChannels ? [kind] : [this.channels, this.patterns];
    const write = (reply: Reply): void => {
      reply.push(3);
      reply.bulk(kind.prefix + verb);
      reply.bulk(topic);
      reply.integer(counted.reduce((sum, each) => sum + each.topicsOf(client).size, 0));
    };
    if (client.isRunning && client.replyMode === 'on') write(client.reply);
    else this.engine.output.push(client, write);
  }

  private updateMode(client: Client): void {
    const isSubscribed = this.kinds.some((kind) => kind.topicsOf(client).size > 0);
    if (isSubscribed === this.subscribers.has(client)) return;
    this.subscribers[isSubscribed ? 'add' : 'delete'](client);
    if (client.kind === 'normal' || client.kind === 'pubsub') client.kind = isSubscribed ? 'pubsub' : 'normal';
    this.engine.guards.set('subscribed', this.subscribers.size > 0 ? guardSubscriber : undefined);
  }
}

/** In RESP2 a client could not tell a reply from a message, so a subscriber may run almost nothing. */
function guardSubscriber({ client, command }: Call): ReplyError | undefined {
  if (client.kind !== 'pubsub' || client.reply.protocol === 3 || ALLOWED_WHILE_SUBSCRIBED.test(command.name)) return;
  return new ReplyError(
    `ERR Can't execute '${command.name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context`,
  );
}
