import { cString, ReplyError, wrongArity } from '../util/reply-error.ts';
import { type Slice, toUpper } from '../util/slice.ts';
import { lowerCase, upperCase } from '../util/text.ts';
import { Command, type CommandSpec, type Declaration, type Family } from './command.ts';
import { containerSpec, helpSpec } from './help.ts';

const BUCKETS = 1024;
const QUOTED_BYTES = 128;

interface Entry {
  readonly id: number;
  readonly group: string;
  readonly declaration: Declaration;
  command: Command | undefined;
  /** A container's subcommands, by their own name. */
  members: Map<string, Entry> | undefined;
}

interface Named {
  readonly upperName: string;
  readonly command: Command;
  readonly members: Entry['members'];
  readonly next: Named | undefined;
}

/**
 * Finds a command by the bytes of its name, in any letter case, without making a string of them.
 *
 * At first it knows only names. A declaration's `spec` is not read until its command is asked for, because in the
 * built library that is what loads the command's code.
 */
export class CommandTable {
  private readonly entries: Entry[] = [];
  private readonly byName = new Map<string, Entry>();
  /** What `rename-command` changed, by the name in lower case. A name that was taken away has undefined. */
  private readonly renamed = new Map<string, Entry | undefined>();
  /** The names that requests have used so far. */
  private readonly buckets: (Named | undefined)[] = new Array(BUCKETS).fill(undefined);
  /** No name is longer, so a longer word need not be copied to be refused. */
  private longestName = QUOTED_BYTES;

  constructor(families: readonly Family[]) {
    for (const { group, declarations } of families) declarations.forEach((each) => void this.add(group, each));
    for (const entry of this.entries.filter(isSubcommand)) this.addToContainer(entry);
  }

  /** How many commands and subcommands there are. Each has an `id` below this. */
  get size(): number {
    return this.entries.length;
  }

  /** Commands and subcommands, each at its `id`. */
  get all(): Command[] {
    return this.entries.map(commandOf);
  }

  at(id: number): Command {
    return commandOf(this.entries[id]);
  }

  /** `rename-command`: an empty new name takes the command away. Returns the reason if it cannot be done. */
  rename(from: Slice, to: Slice): string | undefined {
    const entry = this.calledBy(from);
    if (entry === undefined) return 'No such command in rename-command';
    this.renamed.set(lowerCase(from.toString()), undefined);
    this.buckets.fill(undefined);
    if (this.calledBy(to) !== undefined) return 'Target command name already exists';
    if (to.length > 0) this.renamed.set(lowerCase(to.toString()), entry);
    this.longestName = Math.max(this.longestName, to.length);
    return undefined;
  }

  /** By its declared name in lower case, such as `get` or `client|list`. */
  named(name: string): Command | undefined {
    const entry = this.byName.get(name);
    return entry && commandOf(entry);
  }

  /** The command or subcommand that the request names, whatever its arity. */
  find(argv: readonly Slice[]): Command | undefined {
    const named = this.findName(argv[0]);
    if (named?.members === undefined || argv.length === 1) return named?.command;
    const entry = named.members.get(cString(argv[1], QUOTED_BYTES).toLowerCase());
    return entry && commandOf(entry);
  }

  /** The error for a request that `find` found nothing for, or that has the wrong number of words. */
  refusal(argv: readonly Slice[]): ReplyError {
    const command = this.find(argv);
    if (command !== undefined) return wrongArity(command.name);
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

  private findName(name: Slice): Named | undefined {
    let hash = 0;
    for (let i = Math.min(name.length, QUOTED_BYTES) - 1; i >= 0; i--) hash = mix(hash, name.at(i));
    let named = this.buckets[hash];
    while (named !== undefined && !name.is(named.upperName)) named = named.next;
    return named ?? this.index(name, hash);
  }

  private index(name: Slice, hash: number): Named | undefined {
    const entry = this.calledBy(name);
    if (entry === undefined) return undefined;
    const upperName = upperCase(name.toString());
    this.buckets[hash] = { upperName, command: commandOf(entry), members: entry.members, next: this.buckets[hash] };
    return this.buckets[hash];
  }

  private calledBy(word: Slice): Entry | undefined {
    if (word.length > this.longestName) return undefined;
    const name = lowerCase(word.toString());
    if (this.renamed.has(name)) return this.renamed.get(name);
    return name.includes('|') ? undefined : this.byName.get(name);
  }

  private add(group: string, declaration: Declaration): Entry {
    const { name } = declaration;
    if (this.byName.has(name)) throw new Error(`the command ${name} is declared twice`);
    const entry = { id: this.entries.length, group, declaration, command: undefined, members: undefined };
    this.entries.push(entry);
    this.byName.set(name, entry);
    return entry;
  }

  private addToContainer(entry: Entry): void {
    const words = entry.declaration.name.split('|');
    const container = this.byName.get(words[0]) ?? this.derive(words[0], entry, containerSpec);
    if (container.members === undefined) {
      const help = `${words[0]}|help`;
      container.members = new Map().set('help', this.byName.get(help) ?? this.derive(help, container, helpSpec));
    }
    container.members.set(words[1], entry);
  }

  private derive(name: string, source: Entry, specOf: (source: Command) => CommandSpec): Entry {
    return this.add(source.group, {
      name,
      get spec() {
        return specOf(commandOf(source));
      },
    });
  }
}

function commandOf(entry: Entry): Command {
  if (entry.command !== undefined) return entry.command;
  const { id, group, declaration, members } = entry;
  const subcommands = members && (() => new Map([...members].map(([name, member]) => [name, commandOf(member)])));
  entry.command = new Command(id, declaration.name, group, declaration.spec, subcommands);
  return entry.command;
}

function isSubcommand({ declaration }: Entry): boolean {
  return declaration.name.includes('|');
}

function mix(hash: number, byte: number): number {
  return (hash * 33 + toUpper(byte)) & (BUCKETS - 1);
}
