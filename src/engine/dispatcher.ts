/**
 * The one executor. Every command enters here, whether it comes from a socket, a transaction, a script, the AOF, a
 * primary or `server.call`, and runs to its end before the next begins. That is all there is to Redis's atomicity.
 *
 *     dispatch   finds the command, asks the guards, and queues it (inside MULTI) or starts it
 *     start      runs a top-level command as one *unit*: the clock stands still, and its writes propagate atomically
 *     execute    runs any command, nested ones too: catches its error, counts it, propagates it
 *
 * In Redis, `dispatch` is `processCommand`, `execute` is `call`, and a unit is an "execution unit".
 */
import { REPLY_TOO_LARGE } from '../protocol/reply.ts';
import { ownedSlices, Slice } from '../util/bytes/slice.ts';
import { setImmediate, stopwatch } from '../util/clock.ts';
import { ReplyError } from '../util/reply-error.ts';
import { Signal } from '../util/signal.ts';
import { Args } from './args.ts';
import { Call } from './call.ts';
import type { Client } from './client.ts';
import { type Command, Flag, type Unfinished } from './command.ts';
import type { Engine } from './engine.ts';
import type { Verdict } from './guards.ts';
import { refuseProtected } from './protection.ts';

const NOT_IN_TRANSACTION = new ReplyError('ERR Command not allowed inside a transaction');

export class Dispatcher {
  /** The innermost command that is running. */
  current: Call | undefined = undefined;
  tracksDurations = false;
  /** A command that takes this long is reported through `wasSlow`, with its duration. */
  slowMicroseconds = Infinity;
  readonly wasSlow = new Signal<Call, number>();
  /** Units begun and not ended. Above one only when a command, such as SCRIPT KILL, runs during a slow script. */
  private openUnits = 0;
  private isServingWaiters = false;
  /** What `store.dirty` was before the command that is unfinished, while there is one. */
  private dirtyBeforeUnfinished: number | undefined = undefined;
  /** When the previous command ended. The next one starts there, which saves reading the time twice. */
  private lap = 0;

  constructor(private readonly engine: Engine) {}

  /** True inside a command, and while an unfinished one has yielded to the event loop. */
  get isMidCommand(): boolean {
    return this.openUnits > 0;
  }

  /** True inside a command that runs while an unfinished one has yielded. */
  get isBusy(): boolean {
    return this.openUnits > 1;
  }

  /** True while an unfinished command has changed data, so that a snapshot would hold only a part of its work. */
  get isHalfWritten(): boolean {
    return this.dirtyBeforeUnfinished !== undefined && this.dirtyBeforeUnfinished !== this.engine.store.dirty;
  }

  /** To be called before a run of commands, when time has passed since the last. */
  startBatch(): void {
    this.lap = stopwatch();
  }

  dispatch(client: Client, argv: readonly Slice[]): void {
    const { engine } = this;
    const replyStart = client.reply.length;
    if (client.replyMode === 'skip') client.replyMode = 'skipping';
    const commands = client.origin === 'primary' ? engine.commands.forReplay : engine.commands;
    const command = commands.find(argv);
    client.lastCommand = command;
    if (command === undefined || !command.accepts(argv.length)) {
      if (!client.transport.dropsFor?.(argv[0])) this.reject(client, command, argv, commands.refusal(argv));
    } else {
      const call = new Call(engine, client, command, argv, undefined);
      if (this.admit(call)) this.start(call);
    }
    if (client.replyMode !== 'on') this.silence(client, replyStart);
    if (client.deferredPushes !== undefined && !client.isRunning) this.deliverPushes(client);
    if (engine.hasReadyKeys) this.serveWaiters();
  }

  /** Runs a woken command. Its client's rights, or the server's role, may have changed while it waited. */
  runAgain(call: Call): void {
    const { client, command } = call;
    const replyStart = client.reply.length;
    const refusal = this.engine.guards.refusalAt('wake', call);
    if (refusal !== undefined) this.reject(client, command, call.argv, refusal);
    else this.start(call);
    if (client.replyMode !== 'on') this.silence(client, replyStart);
    this.deliverPushes(client);
  }

  /** Runs one command that has passed its checks. If it comes back unfinished, the caller must drive it to its end. */
  execute(call: Call): Unfinished | undefined {
    const outer = this.current;
    const dirty = this.engine.store.dirty;
    const replyStart = call.reply.length;
    const startedAt = call.parent === undefined ? this.lap : stopwatch();
    this.current = call;
    try {
      this.engine.commandStarting.emit(call);
      const rest = call.command.run(call, new Args(call.argv, call.command.nameLength));
      if (rest !== undefined) return this.complete(call, rest, outer, dirty, replyStart, startedAt);
    } catch (error) {
      this.fail(call, error, replyStart);
    }
    this.account(call, outer, dirty, startedAt);
    return undefined;
  }

  /** Answers a request with an error without running it. Inside MULTI, that makes EXEC abort. */
  reject(client: Client, command: Command | undefined, argv: readonly Slice[], error: ReplyError): void {
    let { text } = error;
    this.engine.commandRefused.emit(client, argv, error);
    if (command !== undefined) this.engine.stats.of(command.id).rejected++;
    if (command?.name === 'exec') {
      this.engine.endTransaction(client);
      text = `EXECABORT Transaction discarded because of: ${text.replace(/^ERR /, '')}`;
    } else if (client.transaction !== undefined) {
      client.transaction.isDoomed = true;
    }
    this.engine.stats.countError(text);
    client.reply.error(text);
  }

  /** Makes a unit of work that no command asked for, such as expiry, so that its writes are propagated and blocked clients woken. */
  asUnit<T>(work: () => T): T {
    this.beginUnit();
    try {
      return work();
    } finally {
      this.endUnit();
      if (this.engine.hasReadyKeys) this.serveWaiters();
    }
  }

  /** Whether the call should run now. If not, it has been refused, held, dropped or queued. */
  private admit(call: Call): boolean {
    const { client, command } = call;
    const { transaction } = client;
    let verdict: Verdict = command.flags & Flag.protected ? refuseProtected(call) : undefined;
    if (transaction && command.flags & Flag.no_multi) verdict = NOT_IN_TRANSACTION;
    verdict ??= this.engine.guards.checkAll(call);
    if (verdict === undefined) {
      if (transaction === undefined || command.flags & Flag.unqueued) return true;
      transaction.add(call);
      client.reply.status('QUEUED');
    } else if (verdict === 'hold') {
      client.heldRequest = ownedSlices(call.argv);
      client.suspensions++;
    } else if (verdict !== 'drop') {
      this.reject(client, command, call.argv, verdict);
    }
    return false;
  }

  private start(call: Call): void {
    const { client } = call;
    const { dirty } = this.engine.store;
    this.beginUnit();
    client.isRunning = true;
    this.engine.store.recordsUse = !client.noTouch;
    const rest = this.execute(call);
    if (rest === undefined) {
      this.finish(call);
    } else {
      client.suspensions++;
      this.dirtyBeforeUnfinished = dirty;
      this.driveLater(call, rest);
    }
  }

  private finish(call: Call): void {
    if (call.wait !== undefined) this.engine.blocking.add(call, call.wait);
    this.engine.store.recordsUse = true;
    this.endUnit();
    call.client.isRunning = false;
  }

  private driveLater(call: Call, rest: Unfinished): void {
    setImmediate(() => {
      if (this.engine.isStopped) return;
      if (!rest.next().done) {
        this.driveLater(call, rest);
        return;
      }
      this.dirtyBeforeUnfinished = undefined;
      this.finish(call);
      this.deliverPushes(call.client);
      this.serveWaiters();
      this.engine.resume(call.client);
    });
  }

  private *complete(
    call: Call,
    rest: Unfinished,
    outer: Call | undefined,
    dirty: number,
    replyStart: number,
    startedAt: number,
  ): Unfinished {
    try {
      yield* rest;
    } catch (error) {
      this.fail(call, error, replyStart);
    }
    this.account(call, outer, dirty, startedAt);
  }

  /** Replaces a half-written reply with the error. A bug costs one command, not the server. */
  private fail(call: Call, error: unknown, replyStart: number): void {
    const { engine, reply, command } = call;
    const text = error instanceof ReplyError ? error.text : `ERR internal error in '${command.name}': see the log`;
    if (!(error instanceof ReplyError))
      engine.log.warning(`${command.name} failed: ${(error as Error)?.stack ?? error}`);
    call.failed = true;
    call.wait = undefined;
    reply.length = replyStart;
    engine.stats.countFailure(command.id, text);
    if (error === REPLY_TOO_LARGE && engine.output.overflowed(call.client)) return;
    reply.error(text);
  }

  private account(call: Call, outer: Call | undefined, dirtyBefore: number, startedAt: number): void {
    const { engine } = this;
    this.current = outer;
    if (engine.propagation.isActive) this.propagate(call, dirtyBefore);
    this.lap = stopwatch();
    if (call.wait !== undefined) return;
    const microseconds = (this.lap - startedAt) * 1000;
    const stats = engine.stats.countCall(call.command.id, microseconds);
    if (this.tracksDurations) stats.trackDuration(microseconds);
    call.client.commandCount++;
    if (microseconds >= this.slowMicroseconds || engine.commandEnded.hasListeners) this.announceEnd(call, microseconds);
  }

  private propagate(call: Call, dirtyBefore: number): void {
    const { store, propagation } = this.engine;
    if (call.replacements !== undefined) for (const argv of call.replacements) propagation.add(call.db.id, argv);
    else if (store.dirty !== dirtyBefore) propagation.add(call.db.id, call.argv);
  }

  private announceEnd(call: Call, microseconds: number): void {
    try {
      if (microseconds >= this.slowMicroseconds) this.wasSlow.emit(call, microseconds);
      this.engine.commandEnded.emit(call, microseconds);
    } catch (error) {
      // The command has run and been answered, and its unit must still end.
      this.engine.log.warning(`An observer of ${call.command.name} failed: ${(error as Error)?.stack ?? error}`);
    }
  }

  private beginUnit(): void {
    if (this.openUnits++ === 0) this.engine.store.releaseTime();
  }

  private endUnit(): void {
    if (--this.openUnits > 0) return;
    this.engine.propagation.flush();
    this.engine.unitEnded.emit();
  }

  private serveWaiters(): void {
    if (this.isServingWaiters || this.isMidCommand) return;
    this.isServingWaiters = true;
    try {
      this.engine.blocking.serveReadyKeys();
    } finally {
      this.isServingWaiters = false;
    }
  }

  private deliverPushes(client: Client): void {
    const pushes = client.deferredPushes?.take();
    client.deferredPushes = undefined;
    if (pushes !== undefined) this.engine.output.push(client, (reply) => reply.raw(Slice.of(pushes)));
  }

  /** CLIENT REPLY OFF and SKIP: the reply is written as always, and then discarded. */
  private silence(client: Client, replyStart: number): void {
    client.reply.length = replyStart;
    if (client.replyMode === 'skipping') client.replyMode = 'on';
  }
}
