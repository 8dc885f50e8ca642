/** Who may connect: the default user, behind `requirepass`. */
import { createHash, timingSafeEqual } from 'node:crypto';
import { ReplyError } from '../util/reply-error.ts';
import { Slice } from '../util/slice.ts';
import type { Call } from './call.ts';
import type { Client } from './client.ts';
import { Flag } from './command.ts';
import type { Engine } from './engine.ts';

const NO_AUTH = new ReplyError('NOAUTH Authentication required.');
const WRONG_PASSWORD = new ReplyError('WRONGPASS invalid username-password pair or user is disabled.');

export class Users {
  constructor(private readonly engine: Engine) {
    const admit = (client: Client): void => {
      client.user = 'default';
      client.isAuthenticated = this.isDefaultOpen || client.origin !== 'network';
    };
    engine.clientConnected.on(admit);
    engine.clientReset.on(admit);
    engine.config.follow(['requirepass'], () => engine.guards.set('auth', this.isDefaultOpen ? undefined : guardAuth));
  }

  /** Whether a new connection is the default user without sending a password. */
  get isDefaultOpen(): boolean {
    return this.engine.settings.requirepass === '';
  }

  exists(name: string): boolean {
    return name === 'default';
  }

  /** Makes the client that user, or throws. */
  authenticate(client: Client, name: Slice, password: Slice): void {
    const expected = Slice.from(this.engine.settings.requirepass);
    const matches = this.isDefaultOpen || timingSafeEqual(digest(password), digest(expected));
    if (!matches || !this.exists(name.toString())) throw WRONG_PASSWORD;
    client.user = name.toString();
    client.isAuthenticated = true;
  }
}

function digest(password: Slice): Buffer {
  return createHash('sha256').update(password.view()).digest();
}

function guardAuth({ client, command }: Call): ReplyError | undefined {
  return client.isAuthenticated || command.flags & Flag.no_auth ? undefined : NO_AUTH;
}
