// The expected texts are those of redis-cli 8.8.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { certificate } from '../support/certificates.ts';
import { folderWith } from '../support/files.ts';
import { PATIENCE, useProgram } from '../support/program.ts';
import { freePort } from '../support/redis-process.ts';
import { testServer } from '../support/server.ts';

const resplica = useProgram();
const cli = ({ port }, words, input?) => resplica(['cli', '-p', port, ...words], undefined, input);
const printedBy = async (...args) => (await cli(...args).ended).stdout;

const SESSION = String.raw`SET k "é\n\x00"
GET k
GET none
SET plus +OK
GET plus
INCRBY n 9223372036854775807
2 RPUSH l x
INCR k
LRANGE none 0 -1
EVAL "return {1, {2, {}, {false, 'x'}}, redis.status_reply('fine')}" 0
"unclosed
QUIT
PING`;

test('labels and quotes replies as for a terminal', async () => {
  expect(await printedBy(await testServer(), ['--no-raw'], SESSION)).toBe(String.raw`OK
"\xc3\xa9\n\x00"
(nil)
OK
"+OK"
(integer) 9223372036854775807
(integer) 1
(integer) 2
(error) ERR value is not an integer or out of range
(empty array)
1) (integer) 1
2) 1) (integer) 2
   2) (empty array)
   3) 1) (nil)
      2) "x"
3) fine
Invalid argument(s)
`);
});

test('prints bare values into a pipe', async () => {
  expect(await printedBy(await testServer(), [], SESSION)).toBe(
    'OK\né\n\0\n\nOK\n+OK\n9223372036854775807\n1\n2\nERR value is not an integer or out of range\n\n\n1\n2\n\n\nx\nfine\nInvalid argument(s)\n',
  );
});

test('aligns the numbers of a long array, and leaves a report unquoted', async () => {
  const redis = await testServer();
  await redis.call('RPUSH', 'l', ...'abcdefghij');
  expect(await printedBy(redis, ['--no-raw'], 'LRANGE l 0 -1\nINFO keyspace')).toMatch(
    /^ 1\) "a"\n.* 9\) "i"\n10\) "j"\n# Keyspace\r\ndb0:keys=1/s,
  );
});

test('takes one command, whose arguments may start with a dash or come from standard input', async () => {
  const redis = await testServer();
  const bytes = Buffer.alloc(300_000, '\xff\r\n', 'latin1');
  expect(await printedBy(redis, ['DECRBY', 'n', '-5'])).toBe('5\n');
  expect(await printedBy(redis, ['-x', 'SET', 'k'], bytes)).toBe('OK\n');
  expect((await redis.callBuffer('GET', 'k')).equals(bytes)).toBe(true);
});

test('logs in and selects by flags or by URL', async () => {
  const redis = await testServer({ config: { requirepass: 'p@ss' } });
  expect(await printedBy(redis, ['-a', 'p@ss', '-n', 3, 'SET', 'k', 'v'])).toBe('OK\n');
  const url = `redis://default:p%40ss@127.0.0.1:${redis.port}/3`;
  expect((await resplica(['cli', '-u', url, 'GET', 'k']).ended).stdout).toBe('v\n');
  expect(await printedBy(redis, ['-n', 3], 'AUTH p@ss\nGET k')).toBe('OK\nv\n');
});

test('goes to REDIS_URL unless it is given an address', async () => {
  const other = await testServer({ data: { k: 'other' } });
  const setUrl = `process.env.REDIS_URL = '${(await testServer({ config: { requirepass: 'p' }, data: { k: 'url' } })).url}'`;
  const get = (...flags) =>
    resplica(['cli', ...flags, 'GET', 'k'], folderWith({ 'env.cjs': setUrl }), '', ['-r', './env.cjs']).ended;
  expect([(await get()).stdout, (await get('-p', other.port)).stdout]).toEqual(['url\n', 'other\n']);
});

const TYPED = `HGETALL h
HGETALL none
SMEMBERS s
ZSCORE z a
EVAL "redis.setresp(3); return {true, {map={k={1,2}}}}" 0
GET none
INCR h`;
const WRONG_TYPE = 'WRONGTYPE Operation against a key holding the wrong kind of value';

test.each([
  [
    ['-3', '--no-raw'],
    `1# "a" => "1"\n2# "b" => "\\xc3\\xa9\\""\n(empty hash)\n1~ "m"\n(double) 1.5
1) (true)\n2) 1# "k" => \n      1) (integer) 1\n      2) (integer) 2\n(nil)\n(error) ${WRONG_TYPE}\n`,
  ],
  [['-3'], `a 1\nb é"\n\nm\n1.5\n(true)\nk 1\n2\n\n${WRONG_TYPE}\n\n`],
  [['--json'], `{"a":"1","b":"é\\""}\n{}\n["m"]\n1.5\n[true,{"k":[1,2]}]\nnull\nerror:"${WRONG_TYPE}"\n`],
  [['--json', '-2'], `["a","1","b","é\\""]\n[]\n["m"]\n"1.5"\n[1,["k",[1,2]]]\nnull\nerror:"${WRONG_TYPE}"\n`],
])("%j prints RESP3's types", async (flags, printed) => {
  const redis = await testServer({ data: { h: { a: '1', b: 'é"' }, s: new Set(['m']), z: new Map([['a', 1.5]]) } });
  expect(await printedBy(redis, flags, TYPED)).toBe(printed);
});

test('after HELLO 3, an invalidation is not taken for a reply', async () => {
  const input = 'HELLO 3\nCLIENT TRACKING ON\nGET k\nSET k v\nECHO a\nECHO b';
  expect(await printedBy(await testServer(), [], input)).toMatch(/\nproto 3\n.*\nOK\n\nOK\na\nb\n$/s);
});

test('--scan lists the keys that match', async () => {
  const keys = Array.from({ length: 300 }, (_, i) => `é${i}`);
  const redis = await testServer({ data: Object.fromEntries([...keys, 'other'].map((key) => [key, 'v'])) });
  const printed = await printedBy(redis, ['--scan', '--pattern', 'é*', '--count', 7]);
  expect(printed.split('\n').sort()).toEqual(['', ...keys].sort());
});

test('--pipe sends requests of either form, and counts replies and errors', async () => {
  const redis = await testServer();
  const input = `${'*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n'.repeat(20_000)}LPUSH n x\nINCR n`;
  expect(await cli(redis, ['--pipe'], input).ended).toEqual({
    code: 1,
    stdout: expect.stringMatching(/\nerrors: 1, replies: 20002\n$/),
    stderr: `${WRONG_TYPE}\n`,
  });
  expect(await redis.call('GET', 'n')).toBe('20001');
});

test('--pipe gives up on input that ends inside a request', async () => {
  const ended = await cli(await testServer(), ['--pipe', '--pipe-timeout', 1], '*1\r\n$999\r\nPING').ended;
  expect(ended).toMatchObject({ code: 1, stderr: 'No replies for 1 seconds: exiting.\n' });
});

test.each(['utf8', 'utf16le'])('--eval runs a file in %s, with keys before the comma', async (encoding) => {
  const cwd = folderWith({ 'my.lua': Buffer.from("\ufeff-- note\r\nreturn {'é', #KEYS, ARGV}\r\n", encoding) });
  const words = ['cli', '-p', (await testServer()).port, '--eval', 'my.lua', 'a', 'b', ',', 'c', ','];
  expect((await resplica(words, cwd).ended).stdout).toBe('é\n2\nc\n,\n');
});

test.each([
  [['--scan'], '--scan takes no command'],
  [['--eval', 'missing.lua'], 'missing.lua'],
  [['-a', 'wrong'], 'AUTH failed'],
  [['-n', 99], 'SELECT 99 failed'],
  [['-n', 'x'], "'x' is not a database number"],
  [['--nope'], 'unknown option --nope'],
  [['-e', 'GET', 'too'], 'wrong number of arguments'],
])('%j fails with one line, and changes nothing', async (flags, cause) => {
  const redis = await testServer();
  const { code, stderr } = await cli(redis, [...flags, 'SET', 'k', 'v']).ended;
  expect([code, stderr.split('\n')]).toEqual([1, [expect.stringContaining(cause), '']]);
  expect(await redis.call('DBSIZE')).toBe(0);
});

test('follows a redirection if asked to', async () => {
  const [asked, owner] = await Promise.all([testServer(), testServer()]);
  asked.faults.fail({ error: `MOVED 7 127.0.0.1:${owner.port}` });
  await owner.call('SET', 'k', 'v');
  expect(await printedBy(asked, ['-c'], 'GET k')).toBe(
    `-> Redirected to slot [7] located at 127.0.0.1:${owner.port}\nv\n`,
  );
});

test('speaks TLS, to a server whose certificate it can trust', async () => {
  const authority = certificate('authority');
  const { cert, key } = certificate('localhost', authority);
  const dir = folderWith({ ca: authority.cert, cert, key });
  const port = await freePort();
  const files = { 'tls-cert-file': join(dir, 'cert'), 'tls-key-file': join(dir, 'key') };
  await testServer({ config: { 'tls-port': port, 'tls-auth-clients': 'no', ...files } });
  const flags = ['--tls', '-h', 'localhost'];
  expect(await printedBy({ port }, [...flags, '--cacert', join(dir, 'ca'), 'PING'])).toBe('PONG\n');
  expect(await cli({ port }, [...flags, 'PING']).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('certificate'),
  });
});

test('says so when nothing listens', async () => {
  const redis = await testServer();
  await redis.goOffline();
  const stderr = `Could not connect to Redis at 127.0.0.1:${redis.port}: Connection refused\n`;
  expect(await cli(redis, ['PING']).ended).toEqual({ code: 1, stdout: '', stderr });
});

test('does not run the rest of a piped transaction once the connection is lost', async () => {
  const redis = await testServer();
  redis.faults.disconnect({ key: 'a' });
  expect((await cli(redis, [], 'MULTI\nINCR a\nINCR b\nEXEC').ended).code).toBe(1);
  expect(await redis.call('DBSIZE')).toBe(0);
});

test.each([
  [['SUBSCRIBE', 'a', 'b'], '', 'subscribe\nb\n2\n', 'message\nb\nhello\n'],
  [['--json', 'SUBSCRIBE', 'a', 'b'], '', '["subscribe","b",2]\n', '["message","b","hello"]\n'],
  [['PSUBSCRIBE', '*'], '', 'psubscribe\n*\n1\n', 'pmessage\n*\nb\nhello\n'],
  [[], 'MONITOR\n', 'OK\n', '"PUBLISH" "b" "hello"\n'],
])('follows %j %j until the server goes', async (words, input, confirmation, message) => {
  const redis = await testServer();
  const { prints, ended } = cli(redis, words, input);
  await prints(confirmation);
  await redis.call('PUBLISH', 'b', 'hello');
  await prints(message);
  await redis.close();
  expect(await ended).toMatchObject({ code: 1, stderr: 'Error: Server closed the connection\n' });
});

describe('the prompt', () => {
  const [CTRL_C, CTRL_D, UP] = ['\x03', '\x04', '\x1b[A'];
  const TERMINAL = "process.stdin.isTTY = process.stdout.isTTY = true; process.env.TERM = 'xterm';";

  /** `type` presses keys, and waits for a text. */
  async function prompt({ port }, flags = [], files = {}) {
    const home = folderWith({ 'terminal.cjs': TERMINAL, ...files });
    const { child, prints, ended } = resplica(['cli', '-p', port, ...flags], home, null, ['-r', './terminal.cjs']);
    const type = (keys, text) => {
      child.stdin.write(keys);
      return prints(text);
    };
    await prints('> ');
    return { type, ended, home };
  }

  test('shows the database and an open transaction', async () => {
    const redis = await testServer();
    const { type, ended } = await prompt(redis);
    await type('SELECT 2\r', `127.0.0.1:${redis.port}[2]> `);
    await type('MULTI\r', '[2](TX)> ');
    await type('INCR n\rEXEC\r', '1) (integer) 1\n');
    await type(CTRL_D, '');
    expect((await ended).code).toBe(0);
  });

  test('completes a name, and explains a command', async () => {
    const { type } = await prompt(await testServer());
    await type('hgeta', 'hgeta');
    await type('\t', 'hgetall');
    await type(' h\r', '(empty array)');
    await type('HELP client getname\r', 'CLIENT GETNAME\n  summary: ');
  });

  test('remembers lines between runs, but none with a password', async () => {
    const { type, home } = await prompt(await testServer(), [], { '.resplica_history': 'ECHO earlier\n' });
    await type(`${UP}\r`, '"earlier"');
    const secrets = ['AUTH s', '2 auth u s', 'HELLO 2 AUTH u s', 'ACL SETUSER u >s', 'CONFIG SET masterauth s'];
    await type(`${secrets.join('\r')}\rCONFIG SET hz x "requirepass" s\rECHO later\r`, '"later"');
    expect(readFileSync(join(home, '.resplica_history'), 'utf8')).toBe('ECHO earlier\nECHO later\n');
  });

  test('comes back from a wait and from a subscription on Ctrl-C', async () => {
    const redis = await testServer();
    const { type } = await prompt(redis, ['-n', 1]);
    await type('BLPOP q 0\r', 'BLPOP');
    await expect.poll(() => redis.call('INFO', 'clients'), PATIENCE).toContain('blocked_clients:1');
    await type(`${CTRL_C}SUBSCRIBE news\r`, '(subscribed mode)> ');
    await redis.call('PUBLISH', 'news', 'hello');
    await type('', '3) "hello"');
    await type(`${CTRL_C}CLIENT INFO\r`, ' db=1 sub=0 ');
  });

  test('lets AUTH make good a wrong password', async () => {
    const { type } = await prompt(await testServer({ config: { requirepass: 'right' } }), ['-a', 'wrong']);
    await type('AUTH right\rPING\r', 'PONG');
  });
});
