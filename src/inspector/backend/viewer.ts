/**
 * Somebody who looks at the data, for one request. Each look needs the right to the command that would show the same,
 * but passes no guard and is never dispatched. So it leaves no trace: no idle time, hit, lazy expiry, tracked key,
 * command statistic or event.
 */
import { Args } from '../../engine/args.ts';
import { Call } from '../../engine/call.ts';
import type { Engine } from '../../engine/engine.ts';
import { denialFor, explanation, objectOf } from '../../features/acl/denial.ts';
import type { User } from '../../features/acl/user.ts';
import { type PlainReply, ReplyReader } from '../../protocol/read-reply.ts';
import type { Database } from '../../store/database.ts';
import { KeyspaceStats } from '../../store/store.ts';
import type { StoredKey } from '../../store/stored-key.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';

type Words = readonly (string | number)[];

export class Viewer {
  constructor(
    readonly engine: Engine,
    readonly user: User,
  ) {}

  may(...words: Words): boolean {
    return this.refusal(words) === undefined;
  }

  require(...words: Words): void {
    const refusal = this.refusal(words);
    if (refusal !== undefined) throw new ReplyError(refusal);
  }

  maySee(key: Slice): boolean {
    return this.user.selectors.some((selector) => selector.allowsKey(key, 0));
  }

  maySelect(id: number): boolean {
    return id === 0 || (this.engine.mode === 'standalone' && this.may('SELECT', id));
  }

  database(id: number): Database {
    const db = this.engine.store.databases[id];
    if (db === undefined || !this.maySelect(id)) throw new ReplyError(`ERR database ${id} cannot be selected`);
    return db;
  }

  /** A script that has yielded may have done half of its work. */
  requireIdle(): void {
    if (this.engine.dispatcher.isMidCommand) throw new ReplyError('BUSY A script is running. SCRIPT KILL ends it.');
    this.engine.store.releaseTime();
  }

  find(db: Database, key: string): StoredKey | undefined {
    this.require('TYPE', key);
    this.requireIdle();
    const stored = db.wasUsed ? db.inspect(Slice.from(key)) : undefined;
    return this.engine.store.isPast(stored?.deadline) ? undefined : stored;
  }

  /** Runs a command that only reads, on a key that `find` has found. */
  peek(db: Database, ...words: Words): PlainReply {
    this.require(...words);
    const { engine } = this;
    const { store } = engine;
    const argv = words.map(Slice.from);
    const client = Object.assign(engine.internalClient('embedded'), { db, user: this.user.name });
    const call = new Call(engine, client, engine.commands.find(argv) as Call['command'], argv, undefined);
    const { stats, recordsUse, expiry } = store;
    Object.assign(store, { stats: new KeyspaceStats(), recordsUse: false, expiry: 'hide' });
    try {
      call.command.run(call, new Args(argv, call.command.nameLength));
    } finally {
      Object.assign(store, { stats, recordsUse, expiry });
    }
    return new ReplyReader(Slice.of(client.reply.take()), 'buffers').read();
  }

  private refusal(words: Words): string | undefined {
    const argv = words.map(Slice.from);
    const command = this.engine.commands.find(argv);
    if (command === undefined) return `ERR unknown command '${words[0]}'`;
    const denial = denialFor(this.user, command, argv);
    return denial && `NOPERM ${explanation(this.user.name, denial, objectOf(denial, command, argv))}`;
  }
}
