import type { Slice } from '../util/bytes/slice.ts';
import { lowerCase } from '../util/bytes/text.ts';
import { cString, ReplyError, wrongArity } from '../util/reply-error.ts';
import { Command, type CommandSpec, type Family } from './command.ts';
import { containerSpec, helpSpec } from './common.lazy.ts';

const BUCKET_BITS = 10;
const HEAD_BYTES = 4;
const QUOTED_BYTES = 128;

interface Named {
  readonly spelling: Slice;
  readonly head: number;
  readonly command: Command;
  /** A container's subcommands: their ids, by their own name. */
  readonly members: Map<string, number> | undefined;
  /** The one that was last asked for, as it was spelled. */
  latestMember: Pick<Named, 'spelling' | 'command'> | undefined;
  readonly next: Named | undefined;
}

/**
 * Finds a command by the bytes of its name, in any letter case, without making a string of them.
 *
 * At first it knows only names. A command is made when it is first asked for, since in the built library that loads
 * its code.
 */
export class CommandTable {
  /** By id. */
  private readonly names: readonly string[];
  private readonly commands: (Command | undefined)[];
  /** Of the names asked for so far. To index them all would slow every start. */
  private readonly ids = new Map<string, number>();
  /** The names that have subcommands. Each is a command too, and has a HELP, whether those are declared or not. */
  private readonly containers: ReadonlySet<string>;
  /** Of the containers made so far, by id. */
  private readonly members = new Map<number, Named['members']>();
  /** What `rename-command` changed, by the name in lower case. A name that was taken away has undefined. */
  private readonly renamed = new Map<string, number | undefined>();
  /** The names that requests have used so far, as they spelled them. */
  private readonly buckets: (Named | undefined)[] = new Array(1 << BUCKET_BITS).fill(undefined);
  /** No name is longer, so a longer word need not be copied to be refused. */
  private longestName = QUOTED_BYTES;

  constructor(private readonly families: readonly Family[]) {
    const declared = ([] as string[]).concat(...families.map(({ names }) => names));
    const names = new Set(declared);
    if (names.size < declared.length) {
      throw new Error(`the command ${declared.find((name, i) => declared.indexOf(name) < i)} is declared twice`);
    }
    this.containers = new Set(declared.filter(isSubcommand).map(containerOf));
    for (const container of this.containers) names.add(container).add(`${container}|help`);
    this.names = [...names];
    this.commands = new Array(names.size).fill(undefined);
  }

  /** How many commands and subcommands there are. Each has an `id` below this. */
  get size(): number {
    return this.names.length;
  }

  /** Commands and subcommands, in the order of their ids. */
  get all(): Command[] {
    return this.names.flatMap((name, id) => (this.has(name) ? this.at(id) : []));
  }

  /** The table for the AOF and a primary's stream, which may use what an emulated server keeps from its clients. */
  get forReplay(): CommandTable {
    return this;
  }

  at(id: number): Command {
    this.commands[id] ??= this.make(id);
    return this.commands[id];
  }

  /** `rename-command`: an empty new name takes the command away. Returns the reason if it cannot be done. */
  rename(from: Slice, to: Slice): string | undefined {
    const id = this.calledBy(from);
    if (id === undefined) return 'No such command in rename-command';
    this.renamed.set(lowerCase(from.toString()), undefined);
    this.buckets.fill(undefined);
    if (this.calledBy(to) !== undefined) return 'Target command name already exists';
    if (to.length > 0) this.renamed.set(lowerCase(to.toString()), id);
    this.longestName = Math.max(this.longestName, to.length);
    return undefined;
  }

  /** By its declared name in lower case, such as `get` or `client|list`. */
  named(name: string): Command | undefined {
    const id = this.idOf(name);
    return id === undefined ? undefined : this.at(id);
  }

  /** The command or subcommand that the request names, whatever its arity. */
  find(argv: readonly Slice[]): Command | undefined {
    const named = this.findName(argv[0]);
    if (named?.members === undefined || argv.length === 1) return named?.command;
    return named.latestMember?.spelling.equals(argv[1]) ? named.latestMember.command : this.findMember(named, argv[1]);
  }

  /** The error for a request that `find` found nothing for, or that has the wrong number of words. */
  refusal(argv: readonly Slice[]): ReplyError {
    const command = this.find(argv);
    if (command !== undefined) return wrongArity(command.shownName);
    if (this.findName(argv[0]) !== undefined) {
      const container = argv[0].toString().toUpperCase();
      return new ReplyError(`ERR unknown subcommand '${cString(argv[1], QUOTED_BYTES)}'. Try ${container} HELP.`);
    }
    let listed = '';
    for (let i = 1; i < argv.length && listed.length < QUOTED_BYTES; i++) {
      listed += `'${cString(argv[i], QUOTED_BYTES - listed.length)}' `;
    }
    const rest = argv.length > 1 ? `, with args beginning with: ${listed}` : '';
    return new ReplyError(`ERR unknown command '${cString(argv[0], QUOTED_BYTES)}'${rest}`);
  }

  /** Whether the declared command can be found. */
  protected has(_name: string): boolean {
    return true;
  }

  /** The command's declaration as this table offers it. */
  protected adapt(_name: string, spec: CommandSpec): CommandSpec {
    return spec;
  }

  private findName(name: Slice): Named | undefined {
    const { length } = name;
    const head = headOf(name);
    const bucket = Math.imul(head + length, 0x9e3779b1) >>> (32 - BUCKET_BITS);
    for (let named = this.buckets[bucket]; named !== undefined; named = named.next) {
      const { spelling } = named;
      if (named.head === head && spelling.length === length && (length <= HEAD_BYTES || spelling.equals(name)))
        return named;
    }
    return this.index(name, bucket);
  }

  private findMember(container: Named, name: Slice): Command | undefined {
    const id = container.members?.get(cString(name, QUOTED_BYTES).toLowerCase());
    if (id === undefined) return undefined;
    if (name.length <= QUOTED_BYTES) container.latestMember = { spelling: name.copy(), command: this.at(id) };
    return this.at(id);
  }

  private index(name: Slice, bucket: number): Named | undefined {
    const id = this.calledBy(name);
    if (id === undefined) return undefined;
    const spelling = name.copy();
    const named = {
      spelling,
      head: headOf(name),
      command: this.at(id),
      members: this.members.get(id),
      latestMember: undefined,
      next: this.buckets[bucket],
    };
    // Mixed case is not remembered, or a client could fill the table with it.
    const text = name.toString();
    if (text === text.toLowerCase() || text === text.toUpperCase()) this.buckets[bucket] = named;
    return named;
  }

  private calledBy(word: Slice): number | undefined {
    if (word.length > this.longestName) return undefined;
    const name = lowerCase(word.toString());
    if (this.renamed.has(name)) return this.renamed.get(name);
    return isSubcommand(name) ? undefined : this.idOf(name);
  }

  private idOf(name: string): number | undefined {
    const id = this.ids.get(name) ?? this.names.indexOf(name);
    if (id < 0 || !this.has(name)) return undefined;
    this.ids.set(name, id);
    return id;
  }

  private make(id: number): Command {
    const name = this.names[id];
    const members = this.containers.has(name) ? this.listMembers(name) : undefined;
    if (members !== undefined) this.members.set(id, members);
    const subcommands = members && (() => new Map([...members].map(([own, member]) => [own, this.at(member)])));
    const declared = this.families.find(({ names }) => names.includes(name))?.lookUp(name);
    if (declared !== undefined)
      return new Command(id, name, declared.group, this.adapt(name, declared.spec), subcommands);
    // A container follows from its first subcommand, and a HELP from its container.
    const source = this.at(this.names.indexOf(members ? this.namesUnder(name)[0] : containerOf(name)));
    const spec = this.adapt(name, members ? containerSpec(source) : helpSpec(source));
    return new Command(id, name, source.group, spec, subcommands);
  }

  private listMembers(container: string): Map<string, number> {
    const names = [`${container}|help`, ...this.namesUnder(container)].filter((name) => this.has(name));
    return new Map(names.map((name) => [name.slice(container.length + 1), this.names.indexOf(name)]));
  }

  private namesUnder(container: string): string[] {
    const prefix = `${container}|`;
    return this.names.filter((name) => name.startsWith(prefix));
  }
}

/** The first three bytes and the last as one number, which for many names is all of them. */
function headOf({ buffer, start, end }: Slice): number {
  if (end - start < 3) return end - start === 0 ? 0 : buffer[start] | (buffer[end - 1] << 8);
  return buffer[start] | (buffer[start + 1] << 8) | (buffer[start + 2] << 16) | (buffer[end - 1] << 24);
}

function isSubcommand(name: string): boolean {
  return name.includes('|');
}

function containerOf(subcommand: string): string {
  return subcommand.slice(0, subcommand.indexOf('|'));
}
