/** Writes a user back as rules. */

import { quote } from '../../util/bytes/split-words.ts';
import { READ, type Selector, WRITE } from './selector.ts';
import type { User } from './user.ts';

/**
 * `shown` is Redis's form. A few odd patterns would not read back from it as they were, so what is `saved` spells
 * those more carefully.
 */
type Form = 'shown' | 'saved';

export function flagsOf(user: User): string[] {
  return [
    user.isEnabled ? 'on' : 'off',
    ...(user.passwords === 'any' ? ['nopass'] : []),
    user.sanitizesPayloads ? 'sanitize-payload' : 'skip-sanitize-payload',
  ];
}

export function hashesOf({ passwords }: User): string[] {
  return passwords === 'any' ? [] : [...passwords];
}

/** A selector's part of ACL GETUSER. */
export function fieldsOf(selector: Selector): Record<string, string> {
  return {
    commands: commandRules(selector).join(' '),
    keys: keyRules(selector, 'shown').join(' '),
    channels: channelRules(selector).join(' '),
  };
}

/** The line that makes this user from nothing. */
export function lineOf(user: User, form: Form): string {
  const protect = (rule: string): string => (form === 'saved' && /["']|\)$/.test(rule) ? quote(rule) : rule);
  return [
    'user',
    user.name,
    ...flagsOf(user),
    ...hashesOf(user).map((hash) => `#${hash}`),
    ...rulesOf(user.root, form),
    ...user.extras.map((selector) => `(${rulesOf(selector, form).map(protect).join(' ')})`),
  ].join(' ');
}

function rulesOf(selector: Selector, form: Form): string[] {
  // A new selector may start with every channel, depending on `acl-pubsub-default`.
  const reset = selector.channels === 'all' ? [] : ['resetchannels'];
  return [...keyRules(selector, form), ...reset, ...channelRules(selector), ...commandRules(selector)];
}

function commandRules({ startsWithAll, commandRules }: Selector): string[] {
  return [['@all', startsWithAll], ...commandRules].map(([target, allowed]) => (allowed ? '+' : '-') + target);
}

function keyRules({ keys }: Selector, form: Form): string[] {
  if (keys === 'all') return ['~*'];
  return [...keys].map(([text, { rights }]) => {
    if (rights !== (READ | WRITE)) return `%${rights === READ ? 'R' : 'W'}~${text}`;
    // No pattern may follow `~*`.
    return text === '*' && form === 'saved' ? '%RW~*' : `~${text}`;
  });
}

function channelRules({ channels }: Selector): string[] {
  return channels === 'all' ? ['&*'] : [...channels.keys()].map((text) => `&${text}`);
}
