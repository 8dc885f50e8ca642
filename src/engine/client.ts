import { Reply } from '../protocol/reply.ts';
import type { Database } from '../store/database.ts';
import type { Slice } from '../util/bytes/slice.ts';
import type { Command } from './command.ts';
import type { Transaction } from './transaction.ts';

/** Who is behind a client: a socket, `server.call`, a script, the AOF being replayed, or this replica's primary. */
export type Origin = 'network' | 'embedded' | 'script' | 'aof' | 'primary';

/** Where a client's requests come from and its replies go. */
export interface Transport {
  /** `host:port` of the other end, and of ours. */
  readonly address: string;
  readonly localAddress: string;
  /** The user that a verified TLS certificate names. */
  readonly certifiedUser?: string | undefined;
  /** Bytes received and not yet run. */
  readonly pendingInput: number;
  /** What its input buffer takes beyond those. */
  readonly spareInput?: number;
  /** Bytes flushed that the other end has not taken yet. */
  readonly pendingOutput: number;
  /** The next request, if one is ready. A malformed one throws a ReplyError. */
  nextRequest(): readonly Slice[] | undefined;
  /** Hears of a request that names no command. True if that made it close the client. */
  dropsFor?(name: Slice): boolean;
  /** Takes what is in the reply buffer and sends it. */
  flush(reply: Reply): void;
  /** `graceful` lets flushed replies arrive first. */
  close(graceful: boolean): void;
}

/** For a client whose owner runs its commands and reads its replies directly. */
export const NO_TRANSPORT: Transport = {
  address: '',
  localAddress: '',
  pendingInput: 0,
  pendingOutput: 0,
  nextRequest: () => undefined,
  flush: () => undefined,
  close: () => undefined,
};

/** The state of one connection. What only one feature cares about is kept by that feature, by client. */
export class Client {
  readonly reply = new Reply();
  name = '';
  libraryName = '';
  libraryVersion = '';
  user = 'default';
  isAuthenticated = true;
  /** Set between MULTI and EXEC. */
  transaction: Transaction | undefined = undefined;
  /** CLIENT REPLY. `skip` silences the next command, during which the mode is `skipping`. */
  replyMode: 'on' | 'off' | 'skip' | 'skipping' = 'on';
  /** Which output limits apply, and what CLIENT LIST calls it. */
  kind: 'normal' | 'pubsub' | 'replica' | 'master' = 'normal';
  isMonitor = false;
  /** CLIENT NO-TOUCH and NO-EVICT. */
  noTouch = false;
  isEvictable = true;
  lastCommand: Command | undefined = undefined;
  lastActiveAt: number;
  commandCount = 0;
  inputBytes = 0;
  outputBytes = 0;

  /** While this is above zero its requests wait their turn, which keeps its replies in order. */
  suspensions = 0;
  /** A request to dispatch before any newer one: see `Guard`. */
  heldRequest: readonly Slice[] | undefined = undefined;
  /** Whether a command of its own has begun and not ended. */
  isRunning = false;
  /** Messages that arrived during that command, and must not land in the middle of its reply. */
  deferredPushes: Reply | undefined = undefined;
  isFlushScheduled = false;
  /** A `closing` client runs nothing more, and is closed once its replies have left. */
  state: 'open' | 'closing' | 'closed' = 'open';

  constructor(
    readonly id: number,
    readonly origin: Origin,
    readonly transport: Transport,
    public db: Database,
    readonly connectedAt: number,
  ) {
    this.lastActiveAt = connectedAt;
  }

  /** Whether its commands come from the AOF or the primary. They were accepted once, so guards let them through. */
  get isReplaying(): boolean {
    return this.origin === 'aof' || this.origin === 'primary';
  }

  /** The bytes in its buffers. */
  get memoryUsage(): number {
    const { transport, reply, transaction } = this;
    const input = transport.pendingInput + (transport.spareInput ?? 0);
    return input + transport.pendingOutput + reply.buffer.length + (transaction?.bytes ?? 0);
  }
}
