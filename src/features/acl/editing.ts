/** The ACL subcommands that change users, load them or save them. */

import { FOR_ADMINS, ON_EVERY_NODE } from '../../commands/shared/traits.ts';
import { subcommand } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { replaceText } from '../../util/files.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { applyRule, breaksWord, joinSelectors, newUser, shownRule } from './rules.ts';
import { aclFileText, readAclFile } from './sources.ts';
import { DEFAULT_USER, Users } from './users.ts';

export const setuser = subcommand({
  syntax: 'ACL SETUSER username [rule [rule ...]]',
  summary: 'Applies rules to a user, new or not: all of them, or none if one is wrong.',
  since: '6.0.0',
  arity: -3,
  flags: FOR_ADMINS,
  tips: ON_EVERY_NODE,
  run({ engine, reply }, args) {
    const users = engine.service(Users);
    const name = args.next().toString();
    if (breaksWord(name)) throw new ReplyError("ERR Usernames can't contain spaces or null characters");
    const { rules, unclosed } = joinSelectors(args.rest().map(String));
    if (unclosed !== undefined) {
      throw new ReplyError(`ERR Unmatched parenthesis in acl selector starting at '${shownRule(unclosed)}'.`);
    }
    const user = users.named(name)?.copy() ?? newUser(engine, name);
    for (const rule of rules) {
      const fault = applyRule(engine, user, rule);
      if (fault) throw new ReplyError(`ERR Error in ACL SETUSER modifier '${shownRule(rule)}': ${fault.reason}`);
    }
    users.put(user);
    reply.ok();
  },
});

export const deluser = subcommand({
  syntax: 'ACL DELUSER username [username ...]',
  summary: 'Deletes users, and disconnects whoever is logged in as one.',
  since: '6.0.0',
  arity: -3,
  flags: FOR_ADMINS,
  tips: ON_EVERY_NODE,
  run({ engine, reply }, args) {
    const names = args.rest().map(String);
    if (names.includes(DEFAULT_USER)) throw new ReplyError("ERR The 'default' user cannot be removed");
    reply.integer(names.filter((name) => engine.service(Users).delete(name)).length);
  },
});

export const load = subcommand({
  syntax: 'ACL LOAD',
  summary: 'Replaces all users with those in the ACL file, unless it has a mistake.',
  since: '6.0.0',
  arity: 2,
  flags: FOR_ADMINS,
  run({ engine, reply }) {
    requireAclFile(engine);
    const users = readAclFile(engine);
    if (typeof users === 'string') throw new ReplyError(`ERR ${users}`);
    engine.service(Users).replaceAll(users);
    reply.ok();
  },
});

export const save = subcommand({
  syntax: 'ACL SAVE',
  summary: 'Writes all users to the ACL file.',
  since: '6.0.0',
  arity: 2,
  flags: FOR_ADMINS,
  tips: ON_EVERY_NODE,
  run({ engine, reply }) {
    requireAclFile(engine);
    try {
      replaceText(engine.config.userPath(engine.settings.aclfile), aclFileText(engine.service(Users).all));
    } catch (error) {
      engine.log.warning(`ACL SAVE failed: ${(error as Error).message}`);
      throw new ReplyError(
        'ERR There was an error trying to save the ACLs. Please check the server logs for more information',
      );
    }
    reply.ok();
  },
});

function requireAclFile({ settings }: Engine): void {
  if (settings.aclfile !== '') return;
  throw new ReplyError(
    'ERR This Redis instance is not configured to use an ACL file. You may want to specify users via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in order to store users in the Redis configuration.',
  );
}
