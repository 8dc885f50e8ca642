/** ACL LOG: the latest refusals, newest first. One that repeats a recent entry counts on it, and brings it to the top. */
import type { Client } from '../../engine/client.ts';
import { describeClient } from '../../engine/client-info.ts';
import type { Engine, InfoFields } from '../../engine/engine.ts';

export interface Refusal {
  readonly reason: 'auth' | 'command' | 'key' | 'channel' | 'tls-cert';
  readonly context: 'toplevel' | 'multi' | 'lua';
  readonly object: string;
  readonly username: string;
}

export interface Entry {
  readonly refusal: Refusal;
  readonly id: number;
  readonly count: number;
  readonly createdAt: number;
  readonly updatedAt: number;
  /** The latest client's line in CLIENT LIST. */
  readonly client: string;
}

/** How far back, in entries and in time, a repeat is looked for. */
const RECENT_ENTRIES = 10;
const RECENT_MS = 60_000;
const FIELDS = ['reason', 'context', 'object', 'username'] as const;

export class RefusalLog {
  readonly entries: Entry[] = [];
  private readonly totals = new Map<Refusal['reason'], number>();
  private nextId = 0;

  constructor(private readonly engine: Engine) {
    engine.serverReset.on(() => {
      this.entries.length = 0;
      this.nextId = 0;
      this.totals.clear();
    });
  }

  add(client: Client, refusal: Refusal): void {
    const { engine, entries } = this;
    const limit = Number(engine.settings['acllog-max-len']);
    this.totals.set(refusal.reason, (this.totals.get(refusal.reason) ?? 0) + 1);
    if (limit > 0) {
      const now = engine.clock.now();
      const earlier = this.takeRepeated(refusal, now) ?? { id: this.nextId++, count: 0, createdAt: now };
      const line = describeClient(engine, client).trimEnd();
      entries.unshift({ ...earlier, refusal, count: earlier.count + 1, updatedAt: now, client: line });
    }
    if (entries.length > limit) entries.length = limit;
  }

  get info(): InfoFields {
    const total = (reason: Refusal['reason']): number => this.totals.get(reason) ?? 0;
    return {
      acl_access_denied_auth: total('auth'),
      acl_access_denied_cmd: total('command'),
      acl_access_denied_key: total('key'),
      acl_access_denied_channel: total('channel'),
      acl_access_denied_tls_cert: total('tls-cert'),
    };
  }

  private takeRepeated(refusal: Refusal, now: number): Entry | undefined {
    const isRepeated = (entry: Entry): boolean =>
      now - entry.updatedAt <= RECENT_MS && FIELDS.every((field) => entry.refusal[field] === refusal[field]);
    const index = this.entries.slice(0, RECENT_ENTRIES).findIndex(isRepeated);
    return index < 0 ? undefined : this.entries.splice(index, 1)[0];
  }
}
