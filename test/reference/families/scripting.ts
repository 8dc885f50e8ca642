import { createHash } from 'node:crypto';
import { identical } from '../tolerance.ts';

const RESULTS = [
  ...['1', '-2.9', '2^63', "'text'", 'true', 'false', 'nil', '{}', 'type', 'cjson.null', 'KEYS', 'ARGV', '{1, nil, 3}'],
  ...['{1, {true, false}, {ok = "fine"}, {err = "BAD thing"}}', '{ok = "a\\r\\nb"}', '{ok = 1}', '{err = ""}'],
  ...[
    '{err = "\\nA b\\r\\n"}',
    '{err = "A\\0b"}',
    '{double = 0.1}',
    '{double = 1/0}',
    '{double = "1"}',
    '{set = 1, 2}',
  ],
  ...['{big_number = "1\\n2"}', '{map = {a = 1, b = {2}, [3] = true}}', '{set = {a = 1, b = false}}'],
  ...['{verbatim_string = {format = "md", string = "x"}}', '{verbatim_string = {format = "long", string = ""}}'],
  ...['redis.error_reply(ARGV[1])', 'redis.error_reply("-A b\\n")', 'redis.status_reply(ARGV[1])'],
  ...['redis.sha1hex(ARGV[1])', 'error(ARGV[1])', 'error(redis.pcall("nope"))'],
  // Redis sends a line break in this error as it is, so that one reply reads as two.
  'error({err = ARGV[1] and ARGV[1]:match("[^\\r\\n]*")})',
  ...['redis.acl_check_cmd("get", KEYS[1])', 'setmetatable({}, {__index = function() return 1 end})'],
];
const CALLS = [
  ...["'GET', KEYS[1]", "'SET', KEYS[1], ARGV[1]", "'INCRBY', KEYS[1], 2^53", "'DEL', unpack(KEYS)", "'PING'"],
  ...["'MGET', 'none', 'a', 'none', 'b', 'none'", "'HSET', KEYS[1], 'f', 1.5, 'g', 1e20", "'HGETALL', KEYS[1]"],
  ...[
    "'SADD', KEYS[1], 1, 2",
    "'SMEMBERS', KEYS[1]",
    "'ZADD', KEYS[1], 0.1, 'm', 'inf', 'n'",
    "'ZSCORE', KEYS[1], 'n'",
  ],
  ...["'ZRANGE', KEYS[1], 0, -1, 'WITHSCORES'", "'RPUSH', KEYS[1], unpack(ARGV)", "'BLPOP', KEYS[1], 0", "'SELECT', 1"],
  ...["'PUBLISH', 'c', 'm'", "'PFCOUNT', 'none'", "'MULTI'", "'EVAL', 'return 1', 0", "'SUBSCRIBE', 'c'", "'CLIENT'"],
  ...["'OBJECT', 'NOPE'", "'XREAD', 'BLOCK', 0, 'STREAMS', 'none', '$'", 'unpack(ARGV)'],
];
const FLAGS = ['no-writes', 'no-writes', 'allow-oom', 'allow-stale', 'no-cluster', 'allow-cross-slot-keys', 'bogus'];
const SHEBANGS = [
  '#!lua',
  '#!lua flags=',
  '#!LUA',
  '#!lua name=x',
  '#!lua flags=no-writes,allow-oom',
  '#!lua flags=,',
  '#!',
];
const HEADERS = [
  '#!lua',
  '#!LUA NAME=one',
  '#!js name=one',
  '#!lua name=a-b',
  '#!lua name=a name=b',
  '#!lua x',
  '#!lua "',
  '',
];
const REGISTRATIONS = [
  ...['', "'f'", '1, 2', '{}, 2', "'a b', function() end", "{function_name = 'f'}", '{callback = function() end}'],
  ...[
    "{function_name = 'f', callback = 1}",
    '{1}',
    '{[true] = 1}',
    '{description = {}}',
    '{flags = 1}',
    "'f', redis.log",
  ],
];
const CACHED = ['return 1', 'return KEYS', '#!lua flags=no-writes\nreturn ARGV'];

function body(draw) {
  const call = `redis.${draw.pick(['call', 'pcall'])}(${draw.pick(CALLS)})`;
  const result = draw.pick([
    draw.pick(RESULTS),
    call,
    `{pcall(function() return ${call} end)}`,
    `cmsgpack.pack(${call})`,
    `(function(r) return type(r) == 'table' and #r end)(${call})`,
  ]);
  return `${draw.pick(['', 'redis.setresp(3)\n'])}return ${result}`;
}

function registration(draw) {
  if (draw.chance(0.1)) return `redis.register_function(${draw.pick(REGISTRATIONS)})`;
  const [name, callback] = [`'${draw.from('function')}'`, `function(KEYS, ARGV) ${body(draw)} end`];
  const named = `function_name = ${name}, callback = ${callback}, description = 'd', flags = {'${draw.pick(FLAGS)}'}`;
  return draw.pick([`redis.register_function(${name}, ${callback})`, `redis.register_function{${named}}`]);
}

/** Libraries, and the functions in each, come in any order. */
function canonical(frame) {
  return frame.items ? `${frame.type}[${frame.items.map(canonical).sort()}]` : frame.raw;
}

export default {
  solo: true,
  setup: ['SCRIPT FLUSH', 'FUNCTION FLUSH'],
  pools: {
    script: (draw) => (draw.chance(0.2) ? `${draw.pick(SHEBANGS)}\n` : '') + body(draw),
    cached: [...CACHED, 'return return', '#!lua'],
    sha(draw) {
      const sha = createHash('sha1').update(draw.pick(CACHED)).digest('hex');
      return draw.pick([sha, sha, sha.toUpperCase(), 'abc']);
    },
    library: ['one', 'two', 'ONE'],
    function: ['f', 'g', 'h', 'F'],
    code(draw) {
      const header = draw.chance(0.1) ? draw.pick(HEADERS) : `#!lua name=${draw.from('library')}`;
      return `${header}\n${draw.chance(0.05) ? '' : registration(draw)}`;
    },
  },
  commands: [
    ...Array(4).fill('(EVAL|EVAL|EVAL_RO) {script} (1 {key}|1 {key}|2 {key} {key}|{small}) [{value}...]'),
    '(SCRIPT LOAD {cached}|EVAL {cached} 0)',
    '(EVALSHA|EVALSHA_RO) {sha} (1 {key}|{int}) [{value}...]',
    'SCRIPT (EXISTS {sha}...|EXISTS {sha}|FLUSH [ASYNC|SYNC]|KILL)',
    'FUNCTION LOAD [REPLACE|REPLACE] {code}',
    'FUNCTION LOAD REPLACE {code}',
    '(FCALL|FCALL|FCALL_RO) {function} (1 {key}|1 {key}|{int}) [{value}...]',
    'FUNCTION (DELETE {library}|LIST [LIBRARYNAME (o*|*|T?O)] [WITHCODE]|STATS|KILL|FLUSH [SYNC])',
    'FUNCTION RESTORE {value} [FLUSH|APPEND|REPLACE]',
  ],
  same: {
    FUNCTION: (a, b, words) => (/^list$/i.test(words[1]) ? canonical(a) === canonical(b) : identical(a, b)),
  },
};
