/** What Redis 6.2 has that later versions do not: STRALGO, commands without declared subcommands, and its own wording. */
import { LcsOptions, replyWithLcs, stringsAt } from '../../commands/strings/subsequence.ts';
import { command, family } from '../../engine/command.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { cString, ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { type Frame, withItems } from './frames.ts';
import { refusing, replying, rewording } from './patches.ts';
import type { Profile } from './profiles.ts';

const CONTAINERS = 'acl client cluster command config latency memory module object pubsub script slowlog xgroup xinfo';
/** COMMAND's entries ended after the ACL categories. */
const ENTRY_LENGTH = 7;
const QUOTED_BYTES = 128;

const stralgo = command({
  syntax: 'STRALGO LCS <KEYS key1 key2 | STRINGS a b> [LEN] [IDX] [MINMATCHLEN min-match-len] [WITHMATCHLEN]',
  summary: 'Finds the longest sequence of bytes that two strings both hold in order.',
  since: '6.0.0',
  arity: -2,
  flags: ['readonly'],
  keys: [{ flags: ['RO', 'access', 'incomplete'], begin: 'unknown', find: 'unknown' }],
  findKeys(argv) {
    // The words after STRINGS or MINMATCHLEN are operands, even if they spell KEYS.
    let at = 2;
    while (at < argv.length && !argv[at].is('KEYS'))
      at += argv[at].is('STRINGS') ? 3 : argv[at].is('MINMATCHLEN') ? 2 : 1;
    return at + 2 < argv.length ? [at + 1, at + 2].map((index) => ({ index, flags: ['RO', 'access'] })) : [];
  },
  run(call, args) {
    if (!args.accept('LCS')) throw SYNTAX;
    const options = new LcsOptions();
    let strings: Slice[] | undefined;
    while (!args.isDone) {
      const areKeys = args.accept('KEYS', 2);
      if (!areKeys && !args.accept('STRINGS', 2)) options.read(args);
      else if (strings !== undefined) throw new ReplyError('ERR Either use STRINGS or KEYS');
      else strings = areKeys ? stringsAt(call, args.take(2)) : args.take(2);
    }
    if (strings === undefined)
      throw new ReplyError('ERR Please specify two strings: STRINGS or KEYS options are mandatory');
    replyWithLcs(call, strings, options);
  },
});

export const REDIS_6: Partial<Profile> = {
  families: [family('string', { stralgo })],
  hasPlainContainers: true,
  opensChannels: true,
  lua: { unknownCommand: 'ERR Unknown Redis command called from Lua script' },
  unknownCommand(_, [name, ...args]) {
    let listed = '';
    for (const word of args)
      if (listed.length < QUOTED_BYTES) listed += `\`${word.slice(0, QUOTED_BYTES - listed.length)}\`, `;
    return `ERR unknown command \`${name}\`, with args beginning with: ${listed}`;
  },
  patches: {
    'command command|info': replying((list) => withItems(list, (entries) => entries.map(shortEntry))),
    [CONTAINERS]: refusing(([container, name]) => name && unknownSubcommand(container, name)),
    'acl|cat': replying((list) => withItems(list, containersOf)),
    'config|set': rewording(
      /^ERR Unknown option or number of arguments for CONFIG SET - '(.*)'$/s,
      'ERR Unsupported CONFIG parameter: $1',
    ),
  },
};

function unknownSubcommand(container: Slice, name: Slice): ReplyError {
  const help = `Try ${container.toString().toUpperCase()} HELP.`;
  return new ReplyError(
    `ERR Unknown subcommand or wrong number of arguments for '${cString(name, QUOTED_BYTES)}'. ${help}`,
  );
}

function shortEntry(entry: Frame): Frame {
  return withItems(entry, (fields) => fields.slice(0, ENTRY_LENGTH));
}

function containersOf(names: readonly Frame[]): Frame[] {
  return [...new Set(names.map(({ text }) => text.split('|')[0]))].map((text) => ({ type: '$', text }));
}
