/** Where users are kept between runs: in `user` lines of redis.conf, or in the `aclfile`. Either is read whole or not at all. */

import { ConfigError, hiddenFaultIn, splitLines } from '../../config/lines.ts';
import type { Engine } from '../../engine/engine.ts';
import { readFileSync } from '../../platform/fs.ts';
import { toByteString, toText } from '../../util/bytes/slice.ts';
import { lowerCase } from '../../util/bytes/text.ts';
import { codeOf } from '../../util/errors.ts';
import { lineOf } from './describe.ts';
import {
  applyRule,
  BAD_SYNTAX,
  type BadRule,
  breaksWord,
  joinSelectors,
  newUser,
  shownRule,
  UNKNOWN_NAME,
} from './rules.ts';
import type { User } from './user.ts';
import { DEFAULT_USER, Users } from './users.ts';

const MAX_FAULTS_SHOWN = 20;

/** Gathers users line by line, and what is wrong with the lines. Everything in it is a byte string. */
class Roster {
  readonly users = new Map<string, User>();
  readonly faults: { readonly where: string; readonly cause: string }[] = [];

  constructor(private readonly engine: Engine) {}

  read(line: readonly string[], where: string): void {
    const [keyword, name, ...words] = line;
    for (const cause of this.faultsOf(keyword, name, words))
      this.faults.push({ where, cause: cause + hiddenFaultIn(line) });
  }

  private *faultsOf(keyword: string, name: string | undefined, words: readonly string[]): Generator<string> {
    if (lowerCase(keyword) !== 'user' || name === undefined) {
      return yield 'The line should start with user keyword followed by the username';
    }
    if (breaksWord(name)) return yield 'Spaces not allowed in ACL usernames';
    if (this.users.has(name)) return yield `Duplicate user '${name}' found`;
    const user = newUser(this.engine, name);
    this.users.set(name, user);
    const { rules, unclosed } = joinSelectors(words);
    if (unclosed !== undefined) return yield 'Unmatched parenthesis in selector definition';
    for (const [index, rule] of rules.entries()) {
      if (rule === '#') return yield 'A comment needs a line of its own';
      const fault = applyRule(this.engine, user, rule);
      if (fault !== undefined) yield causeOf(fault, rule, index + 1);
    }
  }
}

/** A word that is no rule may be a password that lacks its `>`, so it is counted and not quoted. */
function causeOf(fault: BadRule, rule: string, position: number): string {
  if (fault === UNKNOWN_NAME) return `Error in applying operation '${shownRule(rule)}': ${fault.reason}`;
  return fault === BAD_SYNTAX ? `${fault.reason} in rule ${position}` : fault.reason;
}

/** The users in the `aclfile`, or else a text that says what is wrong with it. */
export function readAclFile(engine: Engine): User[] | string {
  const path = engine.config.userPath(engine.settings.aclfile);
  const shownPath = toByteString(path);
  let lines: string[];
  try {
    lines = splitLines(readFileSync(path));
  } catch (error) {
    return `Error loading ACLs, opening file '${shownPath}': ${codeOf(error)}`;
  }
  const roster = new Roster(engine);
  for (const [index, line] of lines.entries()) {
    const words = line.split(/[ \t]+/).filter((word) => word !== '');
    // The empty name is a valid one, and this is how it is saved.
    if (/^user {2}(on|off) /.test(line)) words.splice(1, 0, '');
    if (words.length > 0 && !words[0].startsWith('#')) roster.read(words, `${shownPath}:${index + 1}`);
  }
  if (roster.faults.length === 0) return [...roster.users.values()];
  const listed = roster.faults.slice(0, MAX_FAULTS_SHOWN).map(({ where, cause }) => `${where}: ${cause}. `);
  return `${listed.join('')}WARNING: ACL errors detected, no change to the previously active ACL rules was performed`;
}

export function aclFileText(users: readonly User[]): string {
  return users.map((user) => `${lineOf(user, 'saved')}\n`).join('');
}

/** The users that the settings give. Throws a ConfigError. */
export function configuredUsers(engine: Engine): User[] {
  const lines = engine.config.users;
  if (engine.settings.aclfile !== '') {
    if (lines.length > 0)
      throw new ConfigError(lines[0].where, "users belong in 'user' lines or in the aclfile, not both");
    const users = readAclFile(engine);
    if (typeof users === 'string')
      throw new ConfigError('aclfile', toText(users.replace(/ WARNING: ACL errors.*/, '')));
    return users;
  }
  const roster = new Roster(engine);
  for (const { words, where } of lines) roster.read(words, where);
  const [fault] = roster.faults;
  if (fault !== undefined) throw new ConfigError(fault.where, `Error in user declaration: ${toText(fault.cause)}`);
  return [...roster.users.values()];
}

/** For CONFIG REWRITE. A line for the stock default user would only override a later edit of `requirepass`. */
export function userLines(engine: Engine): string[][] {
  const users = engine.service(Users);
  const isDeclared = engine.config.users.some(({ words }) => words[1] === DEFAULT_USER);
  const implied = isDeclared ? undefined : lineOf(users.stockDefault(), 'saved');
  const lines = users.all.map((user) => lineOf(user, 'saved')).filter((line) => line !== implied);
  return lines.map((line) => line.split(' ').slice(1));
}
