import { cString, ReplyError, wrongArity } from '../util/reply-error.ts';
import { type Slice, toUpper } from '../util/slice.ts';
import { Command, type CommandSpec, type Family } from './command.ts';
import { containerSpec, helpSpec } from './help.ts';

const BUCKETS = 1024;
const QUOTED_BYTES = 128;
/** Being in lower case, it matches no request. */
const TAKEN_AWAY = 'renamed';

interface Named {
  upperName: string;
  readonly command: Command;
  readonly next: Named | undefined;
}

/** Finds a command by the bytes of its name, in any letter case, without making a string of them. */
export class CommandTable {
  /** Commands and subcommands, each at its `id`. */
  readonly all: Command[] = [];
  private readonly byName = new Map<string, Command>();
  private readonly buckets: (Named | undefined)[] = new Array(BUCKETS).fill(undefined);

  constructor(families: readonly Family[]) {
    for (const { group, declarations } of families) {
      for (const { name, spec } of declarations) this.add(name, group, spec);
    }
    for (const command of this.all.filter(({ nameLength }) => nameLength === 2)) this.addToContainer(command);
    for (const command of this.all) if (command.nameLength === 1) this.index(command.name, command);
  }

  /** `rename-command`: an empty new name takes the command away. Returns the reason if it cannot be done. */
  rename(from: Slice, to: Slice): string | undefined {
    const named = this.findName(from);
    if (named === undefined) return 'No such command in rename-command';
    named.upperName = TAKEN_AWAY;
    if (this.findName(to) !== undefined) return 'Target command name already exists';
    if (to.length > 0) this.index(to.toString(), named.command);
    return undefined;
  }

  /** By its declared name in lower case, such as `get` or `client|list`. */
  named(name: string): Command | undefined {
    return this.byName.get(name);
  }

  /** The command or subcommand that the request names, whatever its arity. */
  find(argv: readonly Slice[]): Command | undefined {
    const command = this.findName(argv[0])?.command;
    if (command?.subcommands === undefined || argv.length === 1) return command;
    return command.subcommands.get(cString(argv[1], QUOTED_BYTES).toLowerCase());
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
    return named;
  }

  private index(name: string, command: Command): void {
    let hash = 0;
    for (let i = Math.min(name.length, QUOTED_BYTES) - 1; i >= 0; i--) hash = mix(hash, name.charCodeAt(i));
    const upperName = name.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
    this.buckets[hash] = { upperName, command, next: this.buckets[hash] };
  }

  private add(name: string, group: string, spec: CommandSpec): Command {
    if (this.byName.has(name)) throw new Error(`the command ${name} is declared twice`);
    const command = new Command(this.all.length, name, group, spec);
    this.all.push(command);
    this.byName.set(name, command);
    return command;
  }

  private addToContainer(command: Command): void {
    const [name, ownName] = command.name.split('|');
    const container = this.byName.get(name) ?? this.add(name, command.group, containerSpec(command));
    if (container.subcommands === undefined) {
      const help = this.byName.get(`${name}|help`) ?? this.add(`${name}|help`, container.group, helpSpec(container));
      container.subcommands = new Map([['help', help]]);
    }
    container.subcommands.set(ownName, command);
  }
}

function mix(hash: number, byte: number): number {
  return (hash * 33 + toUpper(byte)) & (BUCKETS - 1);
}
