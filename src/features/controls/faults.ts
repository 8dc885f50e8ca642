/**
 * Fault injection. The faults sit in the dispatcher as its first guard, so the application's own client meets them over
 * its own socket, and replies stay in order.
 */

import type { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Verdict } from '../../engine/guards.ts';
import { keysOf } from '../../engine/key-specs.ts';
import { Slice, toByteString } from '../../util/bytes/slice.ts';
import { clearTimeout, setTimeout, type Timer } from '../../util/clock.ts';
import { globMatches } from '../../util/glob.ts';
import { checkInteger, checkOptions, checkText } from '../../util/option-checks.ts';
import { ReplyError } from '../../util/reply-error.ts';

export interface FaultFilter {
  /** Such as `GET`, `CLIENT` or `CLIENT LIST`, in any letter case. Every command by default. */
  readonly command?: string;
  /** A glob that one of the command's keys must fit. */
  readonly key?: string;
  /** How many commands to hit. By default the fault lasts until it is removed. */
  readonly times?: number;
}

export interface Fault {
  /** How many commands it has hit. */
  readonly hits: number;
  remove(): void;
}

interface Rule {
  hits: number;
  readonly times: number;
  readonly matches: (call: Call) => boolean;
  readonly inject: (client: Client, rule: Rule) => Verdict;
}

const LONGEST_DELAY_MS = 2 ** 31 - 1;

export class Faults {
  /** The earliest added is tried first. */
  private readonly rules = new Set<Rule>();
  /** The delays that each client's current request has already waited through, and the one it is in. */
  private readonly delayed = new Map<Client, { readonly rules: Rule[]; timer: Timer | undefined }>();
  /** The clients whose reply is to be dropped, and how much of their output came before it. */
  private readonly repliesToDrop = new Map<Client, number>();

  /** @internal */
  constructor(private engine: Engine) {}

  /** Answers with the error, such as `LOADING not now`, and does not run the command. */
  fail(options: FaultFilter & { readonly error: string }): Fault {
    const rule = this.ruleFor('fail', options, ['error'], () => new ReplyError(toByteString(options.error)));
    checkText('error', options.error);
    return this.add(rule);
  }

  /** Holds the command, and those behind it on its connection, for `ms` of real time. */
  delay(options: FaultFilter & { readonly ms: number }): Fault {
    const rule = this.ruleFor('delay', options, ['ms'], (client, self) => this.hold(client, self, options.ms));
    checkInteger('ms', options.ms, 0);
    return this.add(rule);
  }

  /** Runs the command, and closes the connection before its reply. */
  dropReply(options: FaultFilter = {}): Fault {
    return this.add(
      this.ruleFor('dropReply', options, [], (client) => {
        this.repliesToDrop.set(client, client.reply.length);
        client.suspensions++;
        return undefined;
      }),
    );
  }

  /** Closes the connection, and does not run the command. */
  disconnect(options: FaultFilter = {}): Fault {
    return this.add(
      this.ruleFor('disconnect', options, [], (client) => {
        this.engine.closeAfterReply(client);
        return 'drop';
      }),
    );
  }

  /** Removes every fault, and lets delayed commands go on at once. */
  clear(): void {
    this.rules.clear();
    for (const client of this.delayed.keys()) this.release(client);
  }

  /** @internal The faults outlive a restart, which brings a new engine. */
  attach(engine: Engine): void {
    this.engine = engine;
    if (this.rules.size > 0) this.install();
  }

  private ruleFor(name: string, filter: FaultFilter, ownOptions: readonly string[], inject: Rule['inject']): Rule {
    checkOptions(`faults.${name}`, filter, ['command', 'key', 'times', ...ownOptions]);
    if (filter.times !== undefined) checkInteger('times', filter.times, 1);
    if (filter.command !== undefined) checkText('command', filter.command);
    if (filter.key !== undefined) checkText('key', filter.key);
    const wanted = filter.command?.trim().toLowerCase().replace(/\s+/, '|');
    if (wanted !== undefined && this.engine.commands.named(wanted) === undefined) {
      throw new TypeError(`faults.${name}: there is no command '${filter.command}'`);
    }
    const pattern = filter.key === undefined ? undefined : Slice.from(toByteString(filter.key));
    const matches = ({ command, argv }: Call): boolean =>
      (wanted === undefined || command.name === wanted || command.name.startsWith(`${wanted}|`)) &&
      (pattern === undefined || keysOf(command, argv).some(({ index }) => globMatches(pattern, argv[index])));
    return { hits: 0, times: filter.times ?? Infinity, matches, inject };
  }

  private add(rule: Rule): Fault {
    this.rules.add(rule);
    this.install();
    return {
      get hits(): number {
        return rule.hits;
      },
      remove: (): void => void this.rules.delete(rule),
    };
  }

  private install(): void {
    this.engine.guards.set('fault', this.guard);
    this.engine.output.beforeFlush.on(this.dropReplies);
    this.engine.clientClosed.on(this.forget);
  }

  /** A delayed request comes here again, so it can go on to meet another fault. */
  private readonly guard = (call: Call): Verdict => {
    const { client } = call;
    if (client.origin !== 'network') return undefined;
    const elapsedDelays = this.delayed.get(client)?.rules;
    const rule = [...this.rules].find((each) => !elapsedDelays?.includes(each) && each.matches(call));
    if (rule !== undefined && ++rule.hits === rule.times) this.rules.delete(rule);
    const verdict = rule?.inject(client, rule);
    if (verdict !== 'hold') this.delayed.delete(client);
    return verdict;
  };

  private hold(client: Client, rule: Rule, milliseconds: number): Verdict {
    const timer = setTimeout(() => this.release(client), Math.min(milliseconds, LONGEST_DELAY_MS));
    this.delayed.set(client, { rules: [...(this.delayed.get(client)?.rules ?? []), rule], timer });
    return 'hold';
  }

  private release(client: Client): void {
    const delay = this.delayed.get(client);
    if (delay?.timer === undefined) return;
    clearTimeout(delay.timer);
    delay.timer = undefined;
    this.engine.resume(client);
  }

  /** A blocking command gets to wait and be served first. The replies before it leave meanwhile. */
  private readonly dropReplies = (): void => {
    for (const [client, earlierBytes] of this.repliesToDrop) {
      if (client.isRunning) continue;
      if (this.engine.blocking.isBlocked(client)) {
        this.repliesToDrop.set(client, 0);
      } else {
        this.repliesToDrop.delete(client);
        client.reply.length = earlierBytes;
        this.engine.closeAfterReply(client);
      }
    }
  };

  private readonly forget = (client: Client): void => {
    clearTimeout(this.delayed.get(client)?.timer);
    this.delayed.delete(client);
    this.repliesToDrop.delete(client);
  };
}
