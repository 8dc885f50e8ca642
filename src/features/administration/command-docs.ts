/** A command's entry in COMMAND DOCS, from which redis-cli makes its hints. The arguments are read off the syntax. */

import { statusSet } from '../../commands/shared/trees.ts';
import type { Command } from '../../engine/command.ts';
import type { Tree } from '../../protocol/reply.ts';
import { complexityOf } from './complexities.lazy.ts';

interface Argument {
  name: string;
  type: 'string' | 'key' | 'pure-token' | 'oneof' | 'block';
  token?: string;
  flags: string[];
  parts?: Argument[];
}

const KEY_NAMES = /^(key\d?|newkey|source|destination|destkey|sourcekey|src|dst)$/;

export function commandDocs(command: Command): Tree {
  const { spec, group, nameLength, subcommands } = command;
  const complexity = complexityOf(command);
  const tokens = (spec.syntax.match(/[[\]<>|]|[^\s[\]<>|]+/g) as string[]).slice(nameLength);
  const parts = subcommands === undefined ? readSequence(tokens) : [];
  return {
    summary: spec.summary,
    since: spec.since,
    ...(spec.module === undefined ? { group } : { group: 'module', module: spec.module }),
    ...(complexity !== undefined && { complexity }),
    ...(parts.length > 0 && { arguments: parts.map(describe) }),
    ...(subcommands && {
      subcommands: Object.fromEntries([...subcommands.values()].map((each) => [each.name, commandDocs(each)])),
    }),
  };
}

function describe({ name, type, token, flags, parts }: Argument): Tree {
  return {
    name,
    type,
    ...(parts === undefined && { display_text: name }),
    ...(token !== undefined && { token }),
    ...(flags.length > 0 && { flags: statusSet(flags) }),
    ...(parts !== undefined && { arguments: parts.map(describe) }),
  };
}

/** Consumes tokens up to a bar or a closing bracket. */
function readSequence(tokens: string[]): Argument[] {
  const parts: Argument[] = [];
  while (tokens.length > 0 && !/^[\]>|]$/.test(tokens[0])) {
    const token = tokens.shift() as string;
    if (token === '[' || token === '<') readGroup(tokens, token === '[', parts);
    else if (token !== '...') parts.push(plain(token));
  }
  return parts;
}

function readGroup(tokens: string[], isOptional: boolean, parts: Argument[]): void {
  const all = [...tokens];
  const choices = [readSequence(tokens)];
  while (tokens.shift() === '|') choices.push(readSequence(tokens));
  const group = choices.length > 1 ? compound('oneof', choices.map(joined)) : joined(choices[0]);
  if (all[all.length - tokens.length - 2] === '...') {
    // In `field value [field value ...]` the bracket only says that what stands before it repeats.
    const before = parts.slice(-choices[0].length);
    if (before.length > 0 && joined(before).name === group.name) parts.length -= before.length;
    else group.flags.push('optional');
    group.flags.push(
      ...(group.token === undefined || choices[0].length === 1 ? ['multiple'] : ['multiple', 'multiple_token']),
    );
  } else if (isOptional && !group.flags.includes('optional')) {
    group.flags.unshift('optional');
  }
  parts.push(group);
}

function plain(word: string): Argument {
  if (!/[a-z]/.test(word)) return { name: word.toLowerCase(), type: 'pure-token', token: word, flags: [] };
  return { name: word, type: KEY_NAMES.test(word) ? 'key' : 'string', flags: [] };
}

/** Several parts as one argument. A keyword in front becomes its token, as in `EX seconds`. */
function joined(parts: Argument[]): Argument {
  const [first, ...rest] = parts;
  if (rest.length === 0) return first;
  const body = joined(rest);
  const takesToken =
    first.type === 'pure-token' &&
    first.flags.length === 0 &&
    body.token === undefined &&
    !body.flags.includes('optional');
  return takesToken ? { ...body, token: first.token as string, flags: [...body.flags] } : compound('block', parts);
}

function compound(type: 'oneof' | 'block', parts: Argument[]): Argument {
  return { name: parts.map(({ name }) => name).join('-'), type, flags: [], parts };
}
