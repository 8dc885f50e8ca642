/**
 * One set of permissions: some commands, on some keys, in some channels. A user has one selector or more, and a
 * request is allowed if a single selector allows all of it.
 *
 * The command rules are kept as they were given, in order, and the last one that covers a command decides. That is
 * computed on a command's first use, and cached.
 */

import type { Command } from '../../engine/command.ts';
import type { CommandTable } from '../../engine/command-table.ts';
import { categoriesOf } from '../../engine/common.lazy.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { lowerCase } from '../../util/bytes/text.ts';
import { globMatches } from '../../util/common.lazy.ts';

/** What may be done to a key's data. A command that only looks at a key's type or size needs neither. */
export const READ = 1;
export const WRITE = 2;

export interface KeyPattern {
  readonly glob: Slice;
  readonly rights: number;
}

export class Selector {
  /** Whether the command rules start from `+@all` or from `-@all`. */
  startsWithAll = false;
  /** Allowed or not, by `@category`, `command`, `command|subcommand` or `command|first-argument`, in lower case. */
  commandRules = new Map<string, boolean>();
  /** By their text. */
  keys: Map<string, KeyPattern> | 'all' = new Map();
  channels: Map<string, Slice> | 'all' = new Map();
  /** `true`, or else the first arguments with which the command is allowed. */
  private readonly verdicts = new Map<Command, true | ReadonlySet<string>>();

  constructor(private readonly table: CommandTable) {}

  get allowsEverything(): boolean {
    const allCommands = this.startsWithAll && ![...this.commandRules.values()].includes(false);
    return allCommands && this.keys === 'all' && this.channels === 'all';
  }

  copy(): Selector {
    const copy = new Selector(this.table);
    copy.startsWithAll = this.startsWithAll;
    copy.commandRules = new Map(this.commandRules);
    copy.keys = this.keys === 'all' ? 'all' : new Map(this.keys);
    copy.channels = this.channels === 'all' ? 'all' : new Map(this.channels);
    return copy;
  }

  resetCommands(allowed: boolean): void {
    this.startsWithAll = allowed;
    this.commandRules.clear();
    this.verdicts.clear();
  }

  /** Drops the earlier rules that this one overrides by name, so that repeating a rule does not grow the list. */
  addCommandRule(target: string, allowed: boolean): void {
    const rules = this.commandRules;
    if (!target.includes('|'))
      for (const other of rules.keys()) if (other.startsWith(`${target}|`)) rules.delete(other);
    rules.delete(target);
    rules.set(target, allowed);
    this.verdicts.clear();
  }

  allowsCommand(command: Command, argv: readonly Slice[]): boolean {
    const verdict = this.verdicts.get(command) ?? this.judge(command);
    return verdict === true || (verdict.size > 0 && argv.length > 1 && verdict.has(lowerCase(argv[1].toString())));
  }

  /** One pattern must give all the rights: reading by one and writing by another do not add up. */
  allowsKey(key: Slice, needed: number): boolean {
    if (this.keys === 'all') return true;
    for (const { glob, rights } of this.keys.values()) {
      if ((rights & needed) === needed && globMatches(glob, key)) return true;
    }
    return false;
  }

  get readsEveryKey(): boolean {
    return this.keys === 'all' || ((this.keys.get('*')?.rights ?? 0) & READ) !== 0;
  }

  /** As in Redis, a PSUBSCRIBE pattern must equal an allowed pattern: globs are not tested for containment. */
  allowsChannel(channel: Slice, isPattern: boolean): boolean {
    if (this.channels === 'all') return true;
    if (isPattern) return this.channels.has(channel.toString());
    for (const glob of this.channels.values()) if (globMatches(glob, channel)) return true;
    return false;
  }

  private judge(command: Command): true | ReadonlySet<string> {
    const container = this.table.named(command.name.split('|')[0]) ?? command;
    const covering = [command, container].flatMap((each) => [
      each.name,
      ...categoriesOf(each).map((name) => `@${name}`),
    ]);
    const firstArguments = new Set<string>();
    let isAllowed = this.startsWithAll;
    for (const [target, allowed] of this.commandRules) {
      if (covering.includes(target)) {
        isAllowed = allowed;
        firstArguments.clear();
      } else if (target.startsWith(`${command.name}|`) && command.subcommands === undefined) {
        firstArguments.add(target.slice(command.name.length + 1));
      }
    }
    const verdict = isAllowed || firstArguments;
    this.verdicts.set(command, verdict);
    return verdict;
  }
}
