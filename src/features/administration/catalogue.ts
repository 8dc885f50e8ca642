/** COMMAND: what the server can do, told from the declarations. */

import { statusSet } from '../../commands/shared/trees.ts';
import { allCategories, categoriesOf } from '../../engine/categories.ts';
import { type Command, command, type FlagName, type KeyUse, subcommand } from '../../engine/command.ts';
import type { CommandTable } from '../../engine/command-table.ts';
import { keysOf } from '../../engine/key-specs.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { globMatches } from '../../util/glob.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { commandDocs } from './command-docs.ts';
import { commandInfo } from './command-info.ts';

const COMMON = { flags: ['loading', 'stale'] as readonly FlagName[], categories: ['connection'] };
const UNORDERED: readonly string[] = ['nondeterministic_output_order'];

export const all = command({
  syntax: 'COMMAND',
  summary: 'Describes every command: its arity, flags and keys.',
  since: '2.8.13',
  arity: -1,
  ...COMMON,
  tips: UNORDERED,
  run({ engine, reply }) {
    reply.tree(topLevel(engine.commands).map(commandInfo));
  },
});

export const count = subcommand({
  syntax: 'COMMAND COUNT',
  summary: 'Counts the commands.',
  since: '2.8.13',
  arity: 2,
  ...COMMON,
  run({ engine, reply }) {
    reply.integer(topLevel(engine.commands).length);
  },
});

export const info = subcommand({
  syntax: 'COMMAND INFO [command-name [command-name ...]]',
  summary: 'Describes the commands named, or all: their arity, flags and keys.',
  since: '2.8.13',
  arity: -2,
  ...COMMON,
  tips: UNORDERED,
  run({ engine, reply }, args) {
    reply.tree(chosen(engine.commands, args.rest()).map((each) => each && commandInfo(each)));
  },
});

export const docs = subcommand({
  syntax: 'COMMAND DOCS [command-name [command-name ...]]',
  summary: 'Gives the summary and the arguments of the commands named, or of all.',
  since: '7.0.0',
  arity: -2,
  ...COMMON,
  tips: UNORDERED,
  run({ engine, reply }, args) {
    const commands = chosen(engine.commands, args.rest()).filter((each) => each !== undefined);
    reply.map(commands.length);
    for (const each of commands) {
      reply.bulk(each.name);
      reply.tree(commandDocs(each));
    }
  },
});

export const list = subcommand({
  syntax: 'COMMAND LIST [FILTERBY <MODULE module-name | ACLCAT category | PATTERN pattern>]',
  summary: 'Lists the names of commands and subcommands.',
  since: '7.0.0',
  arity: -2,
  ...COMMON,
  tips: UNORDERED,
  run({ engine, reply }, args) {
    let commands = topLevel(engine.commands).flatMap((each) => [each, ...(each.subcommands?.values() ?? [])]);
    if (args.remaining === 3 && args.accept('FILTERBY')) {
      const filter = args.keyword(['MODULE', 'ACLCAT', 'PATTERN']);
      const wanted = args.next();
      const category = allCategories(engine.modules).find((name) => wanted.is(name.toUpperCase())) ?? '';
      commands = commands.filter((each) => {
        if (filter === 'PATTERN') return globMatches(wanted, Slice.from(each.name), true);
        return filter === 'ACLCAT' ? categoriesOf(each).includes(category) : each.spec.module === wanted.toString();
      });
    }
    args.end();
    reply.bulks(commands.map(({ name }) => name));
  },
});

export const getkeys = subcommand({
  syntax: 'COMMAND GETKEYS command [arg [arg ...]]',
  summary: "Picks out the keys among a command's words.",
  since: '2.8.13',
  arity: -3,
  ...COMMON,
  run({ engine, reply }, args) {
    const argv = args.rest();
    reply.bulks(keysIn(engine.commands, argv).map(({ index }) => argv[index]));
  },
});

export const getkeysandflags = subcommand({
  syntax: 'COMMAND GETKEYSANDFLAGS command [arg [arg ...]]',
  summary: "Picks out the keys among a command's words, and says what it does to each.",
  since: '7.0.0',
  arity: -3,
  ...COMMON,
  run({ engine, reply }, args) {
    const argv = args.rest();
    reply.tree(keysIn(engine.commands, argv).map(({ index, flags }) => [argv[index], statusSet(flags)]));
  },
});

/** Without those that `rename-command` removed or renamed, whose new names are meant to be secret. */
function topLevel(table: CommandTable): Command[] {
  return table.all.filter((each) => each.nameLength === 1 && table.find([Slice.from(each.name)]) === each);
}

function chosen(table: CommandTable, names: readonly Slice[]): (Command | undefined)[] {
  if (names.length === 0) return topLevel(table);
  return names.map((name) => {
    const words = name.toString().split('|', 3);
    const found = table.find(words.map((word) => Slice.from(word)));
    return found?.nameLength === words.length ? found : undefined;
  });
}

function keysIn(table: CommandTable, argv: readonly Slice[]): KeyUse[] {
  const found = table.find(argv);
  if (found === undefined) throw new ReplyError('ERR Invalid command specified');
  if (!found.spec.keys?.some(({ flags }) => !flags.includes('not_key'))) {
    throw new ReplyError('ERR The command has no key arguments');
  }
  if (!found.accepts(argv.length)) throw new ReplyError('ERR Invalid number of arguments specified for command');
  const uses = keysOf(found, argv);
  if (uses.length === 0 && !found.spec.flags.includes('no_mandatory_keys')) {
    throw new ReplyError('ERR Invalid arguments specified for command');
  }
  return uses;
}
