/** How AUTH, HELLO and new connections reach the users, which belong to the ACL feature. */
import type { Slice } from '../../util/bytes/slice.ts';
import type { Client } from '../client.ts';

export interface Authenticator {
  /** Whether a new connection is the default user without sending a password. */
  readonly isDefaultOpen: boolean;
  exists(name: string): boolean;
  /** Logs the client in as that user, or throws a ReplyError. */
  authenticate(client: Client, name: Slice, password: Slice): void;
  /** Logs a new client in as the user that its TLS certificate names, if there is one. */
  authenticateByCertificate(client: Client): void;
  /** Logs in as the default user a client that has shown a secret as good as its password, unless that user is off. */
  authenticateAsDefault(client: Client): void;
}

export class Authentication {
  private authenticator: Authenticator | undefined = undefined;

  provide(authenticator: Authenticator): void {
    this.authenticator = authenticator;
  }

  /** There is no fallback: a server wired without ACL must not let everybody in. */
  get users(): Authenticator {
    if (this.authenticator === undefined) throw new Error('the ACL feature is not attached');
    return this.authenticator;
  }
}
