/**
 * How a command is declared. Dispatch, COMMAND, HELP, ACL, cluster routing, client tracking and the compatibility
 * page all derive from these declarations, so a new command needs only its own, and its name in `lazyFamily`.
 */
import type { Slice } from '../util/bytes/slice.ts';
import type { Args } from './args.ts';
import type { Call } from './call.ts';
import type { KeySpec } from './key-specs.ts';

/** In the order in which COMMAND INFO lists them. The last few are Redis's too, but it does not show them. */
export const Flag = {
  write: 1 << 0,
  readonly: 1 << 1,
  denyoom: 1 << 2,
  admin: 1 << 3,
  pubsub: 1 << 4,
  noscript: 1 << 5,
  blocking: 1 << 6,
  loading: 1 << 7,
  stale: 1 << 8,
  skip_monitor: 1 << 9,
  skip_slowlog: 1 << 10,
  asking: 1 << 11,
  fast: 1 << 12,
  no_auth: 1 << 13,
  no_mandatory_keys: 1 << 14,
  no_async_loading: 1 << 15,
  no_multi: 1 << 16,
  allow_busy: 1 << 17,
  /** Not a write, but it may reach the AOF or the replicas: PUBLISH, PFCOUNT, EVAL. */
  may_replicate: 1 << 18,
  /** Closed unless an `enable-...-command` option opens it. */
  protected: 1 << 19,
  /** Runs at once inside MULTI instead of being queued. */
  unqueued: 1 << 20,
  /** A script that declared its flags, and not `allow-cross-slot-keys`. Only `flagsFor` sets it. */
  single_slot: 1 << 21,
} as const;

export type FlagName = keyof typeof Flag;

/**
 * The rest of a command that has run for so long that the event loop needs a turn: a slow script, or a transaction
 * around one. Each `yield` is such a turn. No other client's command touches the data meanwhile.
 */
export type Unfinished = Generator<void, void>;

export interface CommandSpec {
  /** As a manual would print it. The first word names the command. */
  readonly syntax: string;
  readonly summary: string;
  /** The Redis version that introduced it. */
  readonly since: string;
  /** The number of words, the name included; negative for "at least". */
  readonly arity: number;
  readonly flags: readonly FlagName[];
  readonly keys?: readonly KeySpec[];
  /** ACL categories, where the group's own is not right. Those that follow from the flags are added anyway. */
  readonly categories?: readonly string[];
  /** The name of the module that it comes from. The module's manifest fills this in. */
  readonly module?: string;
  /** Redis spells a command as its module registered it, which may be in capitals. */
  readonly isUpperCase?: boolean;
  /** Hints for cluster clients, as COMMAND INFO lists them. */
  readonly tips?: readonly string[];
  /** Which words a pipeline's lookahead should prefetch, if the key is not word 1 or the member not word 2. */
  readonly prefetch?: { readonly key?: number; readonly member?: number };
  /** The keys and their flags, for a command whose `keys` cannot tell them exactly. */
  findKeys?(argv: readonly Slice[]): KeyUse[];
  /** The flags that guards should judge by, where they depend on the request: EXEC's queue, a script's shebang. */
  flagsFor?(call: Call): number;
  /** Checks the arguments, then changes the data, then writes one reply. An error is thrown as a ReplyError. */
  // biome-ignore lint/suspicious/noConfusingVoidType: nearly every command returns nothing
  run(call: Call, args: Args): void | Unfinished;
}

export interface KeyUse {
  readonly index: number;
  readonly flags: KeySpec['flags'];
}

export interface Declaration {
  /** In lower case; `client|list` for a subcommand. */
  readonly name: string;
  readonly spec: CommandSpec;
}

export function command(spec: CommandSpec): Declaration {
  return { name: spec.syntax.split(' ', 1)[0].toLowerCase(), spec };
}

/** The first two words of the syntax name it. Its container, with a HELP, comes into being by itself. */
export function subcommand(spec: CommandSpec): Declaration {
  return { name: spec.syntax.split(' ', 2).join('|').toLowerCase(), spec };
}

/** Commands that are loaded together. */
export interface Family {
  readonly names: readonly string[];
  /** `group` is one of the groups of Redis's documentation. */
  lookUp(name: string): { readonly group: string; readonly spec: CommandSpec };
}

/** Gathers files that export nothing but commands, imported with `import * as`. */
export function family(group: string, ...files: Readonly<Record<string, Declaration>>[]): Family {
  const declarations = files.flatMap((file) => Object.values(file));
  const names = declarations.map(({ name }) => name);
  return { names, lookUp: (name) => ({ group, spec: declarations[names.indexOf(name)].spec }) };
}

/**
 * Commands behind a `.lazy.ts` boundary. With their names listed, apart by white space, the command table can find
 * any other command, or refuse an unknown one, without loading them. The list is checked when they load.
 */
export function lazyFamily(list: string, load: () => readonly Family[]): Family {
  const names = list.trim().split(/\s+/);
  let loaded: readonly Family[] | undefined;
  return {
    names,
    lookUp(name) {
      loaded ??= checked(load(), names);
      return (loaded.find((each) => each.names.includes(name)) as Family).lookUp(name);
    },
  };
}

function checked(families: readonly Family[], listed: readonly string[]): readonly Family[] {
  const declared = families.flatMap(({ names }) => names);
  const unlisted = declared.filter((name) => !listed.includes(name));
  if (unlisted.length > 0) throw new Error(`lazyFamily does not list these commands: ${unlisted.join(' ')}`);
  const undeclared = listed.filter((name) => !declared.includes(name));
  if (undeclared.length > 0) throw new Error(`lazyFamily lists commands that it lacks: ${undeclared.join(' ')}`);
  return families;
}

/** A declaration, ready for dispatch. It is never changed afterwards, so servers can share it. */
export class Command {
  readonly flags: number;
  readonly arity: number;
  readonly run: CommandSpec['run'];
  /** The words that name it: two for a subcommand. */
  readonly nameLength: number;

  constructor(
    /** Its index in the table, for per-command arrays. */
    readonly id: number,
    readonly name: string,
    readonly group: string,
    readonly spec: CommandSpec,
    private readonly listSubcommands?: () => Map<string, Command>,
  ) {
    this.flags = spec.flags.reduce((mask, flag) => mask | Flag[flag], 0);
    this.arity = spec.arity;
    this.run = spec.run;
    this.nameLength = name.includes('|') ? 2 : 1;
  }

  /** As errors and COMMAND INFO spell it. */
  get shownName(): string {
    return this.spec.isUpperCase ? this.name.toUpperCase() : this.name;
  }

  /** By their own name, in lower case. Only a container has them. */
  get subcommands(): Map<string, Command> | undefined {
    return this.listSubcommands?.();
  }

  accepts(wordCount: number): boolean {
    return this.arity >= 0 ? wordCount === this.arity : wordCount >= -this.arity;
  }
}
