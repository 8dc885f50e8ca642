/** The server's users, and logging in as one. A connection starts as `default`, whose password is `requirepass`. */

import type { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import { Flag } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { Authentication, type Authenticator } from '../../engine/ports/authentication.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { ChurnMap } from '../../util/churn-map.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Signal } from '../../util/signal.ts';
import { Selector } from './selector.ts';
import { hashOf, User } from './user.ts';

export const DEFAULT_USER = 'default';

const NO_AUTH = new ReplyError('NOAUTH Authentication required.');
const WRONG_PASSWORD = new ReplyError('WRONGPASS invalid username-password pair or user is disabled.');

export class Users implements Authenticator {
  /** The user of this name was added, replaced or deleted. */
  readonly changed = new Signal<string>();
  /** With the name that the client tried, by password or by certificate. */
  readonly loginFailed = new Signal<Client, string, 'auth' | 'tls-cert'>();
  /** Those that the settings gave. */
  atStart: readonly User[] = [];
  private readonly byName = new ChurnMap<string, User>();

  constructor(private readonly engine: Engine) {
    const admit = (client: Client): void => {
      client.user = DEFAULT_USER;
      client.isAuthenticated = this.isDefaultOpen || client.origin !== 'network';
    };
    engine.service(Authentication).provide(this);
    engine.clientConnected.on(admit);
    engine.clientReset.on(admit);
    this.put(this.stockDefault());
    engine.config.onChange(['requirepass'], () => this.put(this.withRequiredPassword(this.default.copy())));
  }

  get default(): User {
    return this.byName.get(DEFAULT_USER) as User;
  }

  get isDefaultOpen(): boolean {
    return this.default.isEnabled && this.default.passwords === 'any';
  }

  /** In the order of their names. */
  get all(): User[] {
    return [...this.byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  named(name: string): User | undefined {
    return this.byName.get(name);
  }

  exists(name: string): boolean {
    return this.byName.has(name);
  }

  put(user: User): void {
    // The default user is not counted in `used_memory`: every server has one.
    if (user.name !== DEFAULT_USER)
      this.engine.store.arena.account(user.memoryUsage - (this.named(user.name)?.memoryUsage ?? 0));
    this.byName.set(user.name, user);
    if (user.name === DEFAULT_USER) this.engine.guards.set('auth', this.isDefaultOpen ? undefined : guardAuth);
    this.changed.emit(user.name);
  }

  /** Any but the default user. */
  delete(name: string): boolean {
    const user = this.named(name);
    if (user === undefined) return false;
    this.byName.delete(name);
    this.engine.store.arena.account(-user.memoryUsage);
    this.changed.emit(name);
    return true;
  }

  /** If the default user is not among them, it is the stock one. */
  replaceAll(users: readonly User[]): void {
    const wanted = new Map([this.stockDefault(), ...users].map((user) => [user.name, user]));
    for (const name of this.byName.keys()) if (!wanted.has(name)) this.delete(name);
    for (const user of wanted.values()) this.put(user);
  }

  /** The default user when no rule configures it: it may do everything, and its password is `requirepass`. */
  stockDefault(): User {
    const user = new User(DEFAULT_USER, new Selector(this.engine.commands));
    user.isEnabled = true;
    user.root.resetCommands(true);
    user.root.keys = user.root.channels = 'all';
    return this.withRequiredPassword(user);
  }

  authenticate(client: Client, name: Slice, password: Slice): void {
    // Hashed before the name is looked up, so that timing does not reveal which users exist.
    const hash = hashOf(password);
    if (!this.logIn(client, name.toString(), 'auth', (user) => user.accepts(hash))) throw WRONG_PASSWORD;
  }

  authenticateByCertificate(client: Client): void {
    const name = client.transport.certifiedUser;
    if (name !== undefined) this.logIn(client, name, 'tls-cert', () => true);
  }

  authenticateAsDefault(client: Client): void {
    this.logIn(client, DEFAULT_USER, 'auth', () => true);
  }

  private logIn(client: Client, name: string, way: 'auth' | 'tls-cert', isProven: (user: User) => boolean): boolean {
    const user = this.byName.get(name);
    if (user === undefined || !isProven(user) || !user.isEnabled) {
      this.loginFailed.emit(client, name, way);
      return false;
    }
    client.user = name;
    client.isAuthenticated = true;
    return true;
  }

  private withRequiredPassword(user: User): User {
    const password = this.engine.settings.requirepass;
    user.passwords = password === '' ? 'any' : new Set([hashOf(Slice.from(password))]);
    return user;
  }
}

function guardAuth({ client, command }: Call): ReplyError | undefined {
  return client.isAuthenticated || command.flags & Flag.no_auth ? undefined : NO_AUTH;
}
