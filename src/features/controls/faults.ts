/**
 * Fault injection. The faults sit in the dispatcher as its first guard, so the application's own client meets them over
 * its own socket, and replies stay in order.
 */

import type { Call } from '../../engine/call.ts';
import { allCategories, categoriesOf } from '../../engine/categories.ts';
import type { Client } from '../../engine/client.ts';
import type { Command } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Verdict } from '../../engine/guards.ts';
import { keysOf } from '../../engine/key-specs.ts';
import { IS_BROWSER } from '../../platform/host.ts';
import { Slice, toByteString } from '../../util/bytes/slice.ts';
import { clearTimeout, setTimeout, type Timer } from '../../util/clock.ts';
import { globMatches } from '../../util/glob.ts';
import { checkInteger, checkOptions, checkText } from '../../util/option-checks.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Signal } from '../../util/signal.ts';

export type FaultKind = 'fail' | 'delay' | 'dropReply' | 'disconnect';

export interface FaultFilter {
  /** Such as `GET`, `CLIENT LIST` or the ACL category `@write`, or a list of those. Every command by default. */
  readonly command?: string | readonly string[];
  /** A glob that one of the command's keys must fit. */
  readonly key?: string;
  /** How many commands that fit to let through first. */
  readonly after?: number;
  /** How many commands to hit. By default the fault lasts until it is removed. */
  readonly times?: number;
}

export interface Fault {
  /** How many commands it has hit. */
  readonly hits: number;
  remove(): void;
}

interface Rule {
  readonly kind: FaultKind;
  readonly options: FaultFilter;
  hits: number;
  /** How many more commands to let through. */
  spares: number;
  readonly times: number;
  readonly matches: (call: Call) => boolean;
  readonly inject: (client: Client) => Verdict;
}

const LONGEST_DELAY_MS = 2 ** 31 - 1;

export class Faults {
  /** @internal */
  readonly struck = new Signal<Call, FaultKind>();
  /** The earliest added is tried first. */
  private readonly rules = new Set<Rule>();
  /** For each delayed request, the rules that it has met so far, and the timer of the delay that it is in. */
  private readonly delayed = new Map<Client, { readonly met: Rule[]; timer: Timer | undefined }>();
  /** The clients whose reply is to be dropped, and how much of their output came before it. */
  private readonly repliesToDrop = new Map<Client, number>();

  /** @internal */
  constructor(private engine: Engine) {}

  /** @internal */
  get size(): number {
    return this.rules.size;
  }

  /** @internal */
  get active(): readonly Readonly<Pick<Rule, 'kind' | 'options' | 'hits'>>[] {
    return [...this.rules];
  }

  /** Answers with the error, such as `LOADING not now`, and does not run the command. */
  fail(options: FaultFilter & { readonly error: string }): Fault {
    const rule = this.ruleFor('fail', options, ['error'], () => new ReplyError(toByteString(options.error)));
    checkText('error', options.error);
    return this.add(rule);
  }

  /** Holds the command, and those behind it on its connection, for `ms` of real time. */
  delay(options: FaultFilter & { readonly ms: number }): Fault {
    const rule = this.ruleFor('delay', options, ['ms'], (client) => this.hold(client, options.ms));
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

  private ruleFor(kind: FaultKind, filter: FaultFilter, ownOptions: readonly string[], inject: Rule['inject']): Rule {
    checkOptions(`faults.${kind}`, filter, ['command', 'key', 'after', 'times', ...ownOptions]);
    if (filter.times !== undefined) checkInteger('times', filter.times, 1);
    if (filter.after !== undefined) checkInteger('after', filter.after, 0);
    if (filter.key !== undefined) checkText('key', filter.key);
    const tests = filter.command === undefined ? undefined : [filter.command].flat().map((c) => this.testFor(kind, c));
    if (tests?.length === 0) throw new TypeError('command must not be an empty list');
    const pattern = filter.key === undefined ? undefined : Slice.from(toByteString(filter.key));
    const matches = ({ command, argv }: Call): boolean =>
      (tests === undefined || tests.some((test) => test(command))) &&
      (pattern === undefined || keysOf(command, argv).some(({ index }) => globMatches(pattern, argv[index])));
    const { after: spares = 0, times = Infinity } = filter;
    return { kind, options: { ...filter }, hits: 0, spares, times, matches, inject };
  }

  private testFor(kind: FaultKind, spelling: string): (command: Command) => boolean {
    checkText('command', spelling);
    const wanted = spelling.trim().toLowerCase().replace(/\s+/, '|');
    if (wanted === '@all') return () => true;
    if (wanted.startsWith('@')) {
      const category = wanted.slice(1);
      if (allCategories(this.engine.modules).includes(category)) return (each) => categoriesOf(each).includes(category);
      throw new TypeError(`faults.${kind}: there is no category '${spelling}'`);
    }
    const named = this.engine.commands.named(wanted);
    if (named === undefined) throw new TypeError(`faults.${kind}: there is no command '${spelling}'`);
    if (isControl(named)) throw new TypeError(`faults.${kind}: no fault hits RESPLICA`);
    return ({ name }) => name === wanted || name.startsWith(`${wanted}|`);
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
    if (!meetsFaults(client) || isControl(call.command)) return undefined;
    const met = this.delayed.get(client)?.met ?? [];
    const rule = this.nextRule(call, met);
    this.delayed.delete(client);
    if (rule === undefined) return undefined;
    if (++rule.hits === rule.times) this.rules.delete(rule);
    if (rule.kind === 'delay') this.delayed.set(client, { met, timer: undefined });
    this.struck.emit(call, rule.kind);
    return rule.inject(client);
  };

  /** The first rule that strikes. It joins `met`, as do those that count the request and let it through. */
  private nextRule(call: Call, met: Rule[]): Rule | undefined {
    for (const rule of this.rules) {
      if (met.includes(rule) || !rule.matches(call)) continue;
      met.push(rule);
      if (rule.spares === 0) return rule;
      rule.spares--;
    }
    return undefined;
  }

  private hold(client: Client, milliseconds: number): Verdict {
    const delay = this.delayed.get(client);
    if (delay) delay.timer = setTimeout(() => this.release(client), Math.min(milliseconds, LONGEST_DELAY_MS));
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

/** A client must always be able to clear the faults. */
function isControl({ group }: Command): boolean {
  return group === 'resplica';
}

/** `call` is a test's way round the faults, except in a browser, where the code under test has no other way in. */
function meetsFaults({ origin }: Client): boolean {
  return origin === 'network' || (IS_BROWSER && origin === 'embedded');
}
