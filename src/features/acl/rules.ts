/** Reads the rule language of ACL SETUSER, `user` lines and the ACL file. Each rule is one edit to a user. */
import { allCategories } from '../../engine/categories.ts';
import type { Engine } from '../../engine/engine.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { splitWords } from '../../util/bytes/split-words.ts';
import { lowerCase } from '../../util/bytes/text.ts';
import { READ, Selector, WRITE } from './selector.ts';
import { hashOf, User } from './user.ts';

/** Why a rule cannot be applied. It never quotes the rule, which may hold a password. */
export class BadRule {
  constructor(readonly reason: string) {}
}

export const BAD_SYNTAX = new BadRule('Syntax error');
export const UNKNOWN_NAME = new BadRule('Unknown command or category name in ACL');
const NESTED_ARGUMENT = new BadRule('Allowing first-arg of a subcommand is not supported');
const NO_SUCH_PASSWORD = new BadRule('The password you are trying to remove from the user does not exist');
const BAD_HASH = new BadRule(
  'The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters',
);

/** Names and patterns are saved as words on a line, so they may hold nothing that ends one. */
export function breaksWord(text: string): boolean {
  return /[ \t-\r\0]/.test(text);
}

/** Off, without a password, and allowed nothing but the channels that `acl-pubsub-default` gives. */
export function newUser(engine: Engine, name: string): User {
  return new User(name, newSelector(engine));
}

/** A selector may be spread over several words. `unclosed` is the first word of one that never ends. */
export function joinSelectors(words: readonly string[]): { rules: string[]; unclosed: string | undefined } {
  const rules: string[] = [];
  let open: string[] = [];
  for (const word of words) {
    if (open.length > 0 || word.startsWith('(')) open.push(word);
    else rules.push(word);
    if (open.length > 0 && word.endsWith(')')) {
      rules.push(open.join(' '));
      open = [];
    }
  }
  return { rules, unclosed: open[0] };
}

/** Returns what is wrong with the rule, if anything. */
export function applyRule(engine: Engine, user: User, rule: string): BadRule | undefined {
  try {
    if (rule !== '') editUser(engine, user, rule);
    return undefined;
  } catch (error) {
    if (error instanceof BadRule) return error;
    throw error;
  }
}

/** The rule for a message: cut where a password begins, and at a zero byte as Redis cuts it. */
export function shownRule(rule: string): string {
  return rule.split('\0', 1)[0].replace(/((?:^|[ \t-\r("'])[<>]).+/s, '$1(redacted)');
}

function editUser(engine: Engine, user: User, rule: string): void {
  const keyword = lowerCase(rule);
  if (keyword === 'on' || keyword === 'off') user.isEnabled = keyword === 'on';
  else if (keyword === 'nopass') user.passwords = 'any';
  else if (keyword === 'resetpass') user.passwords = new Set();
  else if (keyword === 'sanitize-payload') user.sanitizesPayloads = true;
  else if (keyword === 'skip-sanitize-payload') user.sanitizesPayloads = false;
  else if (keyword === 'clearselectors') user.extras = [];
  else if (keyword === 'reset') Object.assign(user, newUser(engine, user.name));
  else if ('><#!'.includes(rule[0])) editPasswords(user, rule[0], rule.slice(1));
  else if (rule.startsWith('(') && rule.endsWith(')')) user.extras.push(selectorOf(engine, rule.slice(1, -1)));
  else editSelector(engine, user.root, rule);
}

function editPasswords(user: User, sign: string, text: string): void {
  const hash = sign === '>' || sign === '<' ? hashOf(Slice.from(text)) : text;
  if (!/^[0-9a-f]{64}$/.test(hash)) throw BAD_HASH;
  const hashes = user.passwords === 'any' ? new Set<string>() : user.passwords;
  if (sign === '>' || sign === '#') user.passwords = hashes.add(hash);
  else if (!hashes.delete(hash)) throw NO_SUCH_PASSWORD;
}

function newSelector(engine: Engine): Selector {
  const selector = new Selector(engine.commands);
  if (engine.settings['acl-pubsub-default'] === 'allchannels') selector.channels = 'all';
  return selector;
}

function selectorOf(engine: Engine, text: string): Selector {
  const rules = splitWords(text);
  if (rules === undefined) throw BAD_SYNTAX;
  const selector = newSelector(engine);
  for (const rule of rules) editSelector(engine, selector, rule);
  return selector;
}

function editSelector(engine: Engine, selector: Selector, rule: string): void {
  const keyword = lowerCase(rule);
  if (keyword === 'allkeys' || keyword === '~*') selector.keys = 'all';
  else if (keyword === 'resetkeys') selector.keys = new Map();
  else if (keyword === 'allchannels' || keyword === '&*') selector.channels = 'all';
  else if (keyword === 'resetchannels') selector.channels = new Map();
  else if (keyword === 'allcommands' || keyword === '+@all') selector.resetCommands(true);
  else if (keyword === 'nocommands' || keyword === '-@all') selector.resetCommands(false);
  else if (rule[0] === '~' || rule[0] === '%') addKeyPattern(selector, rule);
  else if (rule[0] === '&') addChannelPattern(selector, rule.slice(1));
  else if (rule[0] === '+' || rule[0] === '-') addCommandRule(engine, selector, keyword.slice(1), rule[0] === '+');
  else throw BAD_SYNTAX;
}

function addKeyPattern({ keys }: Selector, rule: string): void {
  if (keys === 'all') throw patternAfterAll('keys', 'patterns');
  const match = /^(?:~|%(rw?|wr?)(?:~|$))(.*)$/is.exec(rule);
  if (match === null || breaksWord(rule)) throw BAD_SYNTAX;
  const [, letters = 'rw', text] = match;
  const rights = (/r/i.test(letters) ? READ : 0) | (/w/i.test(letters) ? WRITE : 0);
  keys.set(text, { glob: Slice.from(text), rights: rights | (keys.get(text)?.rights ?? 0) });
}

function addChannelPattern({ channels }: Selector, text: string): void {
  if (channels === 'all') throw patternAfterAll('channels', 'channels');
  if (breaksWord(text)) throw BAD_SYNTAX;
  channels.set(text, Slice.from(text));
}

function patternAfterAll(kind: string, items: string): BadRule {
  return new BadRule(
    `Adding a pattern after the * pattern (or the 'all${kind}' flag) is not valid and does not have any effect. Try 'reset${kind}' to start with an empty list of ${items}`,
  );
}

function addCommandRule(engine: Engine, selector: Selector, target: string, allowed: boolean): void {
  const isKnown =
    target[0] === '@' ? allCategories(engine.modules).includes(target.slice(1)) : engine.commands.named(target);
  if (!isKnown) {
    if (!allowed || !target.includes('|')) throw UNKNOWN_NAME;
    checkFirstArgument(engine, target);
  }
  selector.addCommandRule(target, allowed);
}

/** `+select|0` allows a command that has no subcommands, but only with that first argument. */
function checkFirstArgument(engine: Engine, target: string): void {
  const bar = target.lastIndexOf('|');
  const command = engine.commands.named(target.slice(0, bar));
  if (command === undefined) throw UNKNOWN_NAME;
  if (command.nameLength > 1) throw NESTED_ARGUMENT;
  if (target.endsWith('|')) throw BAD_SYNTAX;
  if (command.subcommands !== undefined) throw UNKNOWN_NAME;
  if (breaksWord(target)) throw BAD_SYNTAX;
  // The argument is left out: that of AUTH would be a password.
  engine.log.notice(`An ACL rule allows ${command.name} by its first argument, which Redis has deprecated`);
}
