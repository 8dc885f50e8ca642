/** The ACL subcommands that leave the users as they are. */

import { FOR_ADMINS, FOR_ANYONE } from '../../commands/shared/traits.ts';
import { double, setOf } from '../../commands/shared/trees.ts';
import { allCategories, categoriesOf } from '../../engine/categories.ts';
import { subcommand } from '../../engine/command.ts';
import { secureRandomBytes } from '../../platform/crypto.ts';
import type { Tree } from '../../protocol/reply.ts';
import { badSubcommand, cString, ReplyError, wrongArity } from '../../util/reply-error.ts';
import { denialFor, explanation, objectOf } from './denial.ts';
import { fieldsOf, flagsOf, hashesOf, lineOf } from './describe.ts';
import { type Entry, RefusalLog } from './refusal-log.ts';
import { Users } from './users.ts';

const DEFAULT_LOG_COUNT = 10;
const DEFAULT_PASSWORD_BITS = 256;
const MAX_PASSWORD_BITS = 4096;

export const whoami = subcommand({
  syntax: 'ACL WHOAMI',
  summary: "Gives the name of the connection's user.",
  since: '6.0.0',
  arity: 2,
  flags: FOR_ANYONE,
  run({ client, reply }) {
    reply.bulk(client.user);
  },
});

export const users = subcommand({
  syntax: 'ACL USERS',
  summary: "Lists the users' names.",
  since: '6.0.0',
  arity: 2,
  flags: FOR_ADMINS,
  run({ engine, reply }) {
    reply.bulks(engine.service(Users).all.map(({ name }) => name));
  },
});

export const list = subcommand({
  syntax: 'ACL LIST',
  summary: 'Lists the users, each as the line of rules that would make it.',
  since: '6.0.0',
  arity: 2,
  flags: FOR_ADMINS,
  run({ engine, reply }) {
    reply.bulks(engine.service(Users).all.map((user) => lineOf(user, 'shown')));
  },
});

export const getuser = subcommand({
  syntax: 'ACL GETUSER username',
  summary: "Gives a user's flags, password hashes and permissions.",
  since: '6.0.0',
  arity: 3,
  flags: FOR_ADMINS,
  run({ engine, reply }, args) {
    const user = engine.service(Users).named(args.next().toString());
    if (user === undefined) return reply.null();
    const flags = setOf(flagsOf(user));
    reply.tree({ flags, passwords: hashesOf(user), ...fieldsOf(user.root), selectors: user.extras.map(fieldsOf) });
  },
});

export const cat = subcommand({
  syntax: 'ACL CAT [category]',
  summary: 'Lists the categories of commands, or the commands in one.',
  since: '6.0.0',
  arity: -2,
  flags: FOR_ANYONE,
  run({ engine, argv, reply }, args) {
    if (args.remaining > 1) throw badSubcommand(argv);
    const categories = allCategories(engine.modules);
    if (args.isDone) return reply.bulks(categories);
    const word = args.next();
    const category = categories.find((name) => word.is(name.toUpperCase()));
    if (category === undefined) throw new ReplyError(`ERR Unknown category '${cString(word, 128)}'`);
    reply.bulks(engine.commands.all.filter((each) => categoriesOf(each).includes(category)).map(({ name }) => name));
  },
});

export const dryrun = subcommand({
  syntax: 'ACL DRYRUN username command [arg [arg ...]]',
  summary: 'Says whether a user may run a command, and if not, why.',
  since: '7.0.0',
  arity: -4,
  flags: FOR_ADMINS,
  run({ engine, reply }, args) {
    const name = args.next();
    const argv = args.rest();
    const user = engine.service(Users).named(name.toString());
    if (user === undefined) throw new ReplyError(`ERR User '${cString(name)}' not found`);
    const command = engine.commands.find(argv);
    if (command === undefined) throw new ReplyError(`ERR Command '${cString(argv[0])}' not found`);
    if (!command.accepts(argv.length)) throw wrongArity(command.name);
    const denial = denialFor(user, command, argv);
    if (denial === undefined) reply.ok();
    else reply.bulk(explanation(user.name, denial, objectOf(denial, command, argv)));
  },
});

export const genpass = subcommand({
  syntax: 'ACL GENPASS [bits]',
  summary: 'Makes up a password, in hex, of 256 random bits or as many as asked for.',
  since: '6.0.0',
  arity: -2,
  flags: FOR_ANYONE,
  run({ argv, reply }, args) {
    if (args.remaining > 1) throw badSubcommand(argv);
    const bits = args.isDone ? DEFAULT_PASSWORD_BITS : args.integer();
    if (bits <= 0 || bits > MAX_PASSWORD_BITS) {
      throw new ReplyError(
        `ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to ${MAX_PASSWORD_BITS}`,
      );
    }
    // Not from the server's `Random`, which can be seeded and predicted.
    const bytes = secureRandomBytes(Math.ceil(bits / 8));
    reply.bulk(bytes.toString('hex').slice(0, Math.ceil(bits / 4)));
  },
});

export const log = subcommand({
  syntax: 'ACL LOG [count | RESET]',
  summary: 'Lists the latest refused commands and failed logins, or forgets them.',
  since: '6.0.0',
  arity: -2,
  flags: FOR_ADMINS,
  run({ engine, argv, reply }, args) {
    if (args.remaining > 1) throw badSubcommand(argv);
    const { entries } = engine.service(RefusalLog);
    if (args.accept('RESET')) {
      entries.length = 0;
      return reply.ok();
    }
    const count = args.isDone ? DEFAULT_LOG_COUNT : Math.max(args.integer(), 0);
    reply.tree(entries.slice(0, count).map((entry) => describeEntry(entry, engine.clock.now())));
  },
});

function describeEntry(entry: Entry, now: number): Tree {
  const { reason, context, object, username } = entry.refusal;
  return {
    count: entry.count,
    reason,
    context,
    object,
    username,
    'age-seconds': double(Math.max(now - entry.updatedAt, 0) / 1000),
    'client-info': entry.client,
    'entry-id': entry.id,
    'timestamp-created': entry.createdAt,
    'timestamp-last-updated': entry.updatedAt,
  };
}
