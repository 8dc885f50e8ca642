import { allCategories } from '../../../src/engine/categories.ts';
import { identical, sameType } from '../tolerance.ts';

const HASH_OF_X = '2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881';
const NAMES = ['ann', 'bob'];

const permissions = [
  ...['allkeys', '~*', 'resetkeys', '~a', '~b*', '%R~a', '%W~a', '%r~*', '%W~*', '%RW~b*', '%wr~[ab]', '~', '%R'],
  ...['allchannels', '&*', 'resetchannels', '&a', '&b*', '&', '+@all', '+@ALL', 'allcommands', '-@all', 'nocommands'],
];
const targets = [
  ...['get', 'SET', 'select', 'config', 'config|get', 'client', 'client|id', 'command', 'command|count', 'object'],
  ...['publish', 'psubscribe', 'eval', 'sort', 'auth', 'xgroup|help', 'select|0', 'get|a', 'GET|B'],
  ...allCategories([]).map((name) => `@${name}`),
];
const wrong = [
  'x',
  '%~a',
  '%RR~a',
  '~a b',
  '&a b',
  '+nope',
  '-@nope',
  '+get|',
  '+config|x',
  '+config|get|x',
  ')',
  '#x',
];
const accounts = ['on', 'OFF', 'nopass', 'resetpass', '>x', '>y', `#${HASH_OF_X}`, `!${HASH_OF_X}`, 'reset', ''];

const requests = [
  'GET {word}',
  'SET {word} v [GET]',
  '(MGET|DEL|EXISTS|TOUCH|WATCH|PFCOUNT|PFMERGE|SINTERSTORE) {word}...',
  '(RENAME|COPY|RPOPLPUSH|APPEND|LPUSH|EXPIRE|GETSET) {word} {word}',
  '(STRLEN|TYPE|TTL|LPOP|GETDEL|GETEX|INCR|DUMP) {word}',
  'BITFIELD {word} (GET u8 0|SET u8 0 1|INCRBY u8 0 1)',
  'SORT {word} [BY {word}] [STORE {word}]...',
  'GEORADIUS {word} 0 0 1 m [(STORE|STOREDIST) {word}]',
  '(EVAL|EVAL_RO) {word} (0|1|2|9) {word}...',
  'ZUNIONSTORE {word} (1|2) {word} {word}',
  'XREAD STREAMS {word}... 0',
  '(PUBLISH|SPUBLISH) {word} m',
  '(SUBSCRIBE|PSUBSCRIBE|SSUBSCRIBE|UNSUBSCRIBE|SUNSUBSCRIBE) {word}...',
  'SELECT (0|1)',
  'CONFIG (GET a|SET a b|HELP)',
  'CLIENT (ID|LIST|HELP)',
  'COMMAND [COUNT]',
  '(OBJECT ENCODING|MEMORY USAGE|XINFO STREAM) {word}',
  '(XGROUP HELP|AUTH x|PING|MULTI|FLUSHALL|NOPE)',
];

export default {
  solo: true,
  setup: [`ACL DELUSER ${NAMES.join(' ')}`],
  pools: {
    user: NAMES,
    word: ['a', 'b', 'b*', 'bb', 'B', 'c', ''],
    permission: permissions,
    command: targets.flatMap((target) => [`+${target}`, `+${target}`, `-${target}`]),
    opening: [...permissions, '+get', 'on'].map((rule) => `(${rule}`),
    closing: [...permissions, '+set', '+@read'].map((rule) => `${rule})`),
    account: [...accounts, 'clearselectors', 'skip-sanitize-payload', 'sanitize-payload', '()', '(+@all ~b*)'],
    wrong,
  },
  commands: [
    ...Array(4).fill('ACL SETUSER {user} ({permission}|{command})...'),
    ...Array(2).fill('ACL SETUSER {user} allcommands resetkeys {permission}...'),
    ...Array(2).fill('ACL SETUSER {user} {opening} [{command}]... {closing}'),
    'ACL SETUSER {user} {account}...',
    'ACL SETUSER {user} {command} ({wrong}|{opening})',
    ...Array(2).fill('ACL GETUSER {user}'),
    'ACL (LIST|USERS|WHOAMI|LOAD|SAVE|DELUSER default|DELUSER {user}|GENPASS {int}|LOG RESET|LOG 0)',
    ...requests.map((request) => `ACL DRYRUN {user} ${request}`),
  ],
  configs: [{ 'acl-pubsub-default': 'allchannels' }],
  same: { ACL: (a, b, words) => (/^genpass$/i.test(words[1]) && a.type === '$' ? sameType(a, b) : identical(a, b)) },
  skip: makesOtherUser,
};

/** Damage could make a user that outlives the sequence. */
function makesOtherUser(words) {
  return /^setuser$/i.test(words[1]) && !NAMES.includes(words[2]);
}
