/**
 * Runs the commands of one AOF file, as its chunks arrive.
 *
 * They go to the dispatcher's executor, past the guards: each was admitted once already, and must have the same effect
 * now whatever the ACL or the memory limit have become. A transaction is held back until its EXEC has been read.
 */
import { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import type { Command } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { Stats } from '../../engine/stats.ts';
import type { PendingInput } from '../../rdb/pending-input.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { quote } from '../../util/bytes/split-words.ts';
import { AofParser, hidesLaterRecords } from './aof-parser.ts';
import { Damage, FailedCommand } from './damage.ts';

/** No server propagates a command that fails in one of these ways. Other errors occur in AOFs that Redis wrote. */
const SIGN_OF_CORRUPTION = /^ERR (syntax error|wrong number|value is not|DB index|DUMP payload|Bad data)/;
const MAX_SHOWN_NAME = 40;

interface Entry {
  readonly command: Command;
  readonly argv: readonly Slice[];
  readonly offset: number;
}

export class Replay {
  commandCount = 0;
  private readonly client: Client;
  /** Replayed commands are counted here, and not in INFO. */
  private readonly stats: Stats;
  private transaction: { readonly offset: number; readonly queue: Entry[] } | undefined = undefined;
  private hasWarned = false;

  constructor(
    private readonly engine: Engine,
    private readonly pending: PendingInput,
  ) {
    this.client = engine.internalClient('aof');
    this.stats = new Stats(engine.commands.size);
  }

  /** Where to truncate the file to drop the record at this offset: before its MULTI, if it is in a transaction. */
  wholeUpTo(offset: number): number {
    return this.transaction?.offset ?? offset;
  }

  feed(chunk: Buffer): void {
    if (this.pending.add(chunk)) this.runPending();
  }

  /** Returns how many of the file's bytes were whole records. */
  end(): number {
    this.runPending();
    const { offset } = this.pending;
    if (hidesLaterRecords(this.pending.bytes())) throw new Damage('a length reaches past the end of the file', offset);
    return this.wholeUpTo(offset);
  }

  private runPending(): void {
    const { pending } = this;
    const parser = new AofParser(pending.bytes(), pending.offset);
    this.asReplay(() => {
      for (let start = 0, argv = parser.next(); argv !== undefined; start = parser.position, argv = parser.next()) {
        if (argv.length > 0) this.accept(argv, pending.offset + start);
      }
    });
    pending.consume(parser.position, parser.wanted);
  }

  /** Meanwhile nothing expires, since the AOF says when keys went, and nothing counts as a new change. */
  private asReplay(work: () => void): void {
    const { engine } = this;
    const { store, propagation, stats } = engine;
    const { expiry, dirty } = store;
    const { targets } = propagation;
    store.expiry = 'ignore';
    propagation.targets = 0;
    engine.stats = this.stats;
    try {
      engine.dispatcher.asUnit(work);
    } finally {
      Object.assign(store, { expiry, dirty });
      propagation.targets = targets;
      engine.stats = stats;
    }
  }

  private accept(argv: Slice[], offset: number): void {
    const { transaction } = this;
    const command = this.engine.commands.forReplay.find(argv);
    if (command === undefined || !command.accepts(argv.length)) {
      const name = quote(argv[0].toString().slice(0, MAX_SHOWN_NAME));
      throw new Damage(
        command ? `${name} has the wrong number of arguments` : `resplica has no command ${name}`,
        offset,
      );
    }
    if (command.name === 'multi') {
      if (transaction !== undefined) throw new Damage('a transaction starts inside another', offset);
      this.transaction = { offset, queue: [] };
    } else if (command.name === 'exec') {
      if (transaction === undefined) throw new Damage('a transaction ends that had not started', offset);
      this.transaction = undefined;
      for (const entry of transaction.queue) this.run(entry);
    } else if (transaction !== undefined) {
      transaction.queue.push({ command, argv, offset });
    } else {
      this.run({ command, argv, offset });
    }
  }

  private run({ command, argv, offset }: Entry): void {
    const { engine, client } = this;
    const call = new Call(engine, client, command, argv, undefined);
    client.reply.length = 0;
    const rest = engine.dispatcher.execute(call);
    while (rest?.next().done === false);
    this.commandCount++;
    if (!call.failed) return;
    const error = client.reply.take().toString('latin1', 1).trim();
    const cause = `${command.name.toUpperCase()} fails with ${quote(engine.log.shownError(error))}`;
    if (SIGN_OF_CORRUPTION.test(error) || engine.panicsOnFailedReplay) throw new FailedCommand(cause, offset);
    if (!this.hasWarned) engine.log.warning(`At offset ${offset} of the AOF, ${cause}. It is passed over.`);
    this.hasWarned = true;
  }
}
