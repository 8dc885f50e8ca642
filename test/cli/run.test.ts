import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/files.ts';
import { useProgram } from '../support/program.ts';
import { RawClient } from '../support/raw-client.ts';
import { testServer } from '../support/server.ts';

const resplica = useProgram();
const runScript = (flags, script, ...rest) =>
  resplica(['run', ...flags, '--', process.execPath, '-e', script], ...rest);

/** A script that sends the lines to the server that it was given, and prints the replies. */
const asking = (lines) => `const { REDIS_PORT, REDIS_HOST } = process.env;
  net.connect(REDIS_PORT, REDIS_HOST).end(${JSON.stringify(lines)}).pipe(process.stdout)`;

test('gives the command the address of a server that is gone afterwards', async () => {
  const { code, stdout } = await runScript([], 'console.log(JSON.stringify(process.env))').ended;
  const { REDIS_URL, REDIS_HOST, REDIS_PORT } = JSON.parse(stdout);
  expect([code, REDIS_HOST, REDIS_URL]).toEqual([0, '127.0.0.1', `redis://127.0.0.1:${REDIS_PORT}`]);
  await expect(RawClient.connect(Number(REDIS_PORT))).rejects.toThrow('ECONNREFUSED');
});

test('reads and writes no file, and prints nothing of its own', async () => {
  const cwd = folderWith({ 'dump.rdb': 'not a dump' });
  const ended = await runScript([], asking('SET k v\r\nDBSIZE\r\n'), cwd).ended;
  expect([ended, readdirSync(cwd)]).toEqual([{ code: 0, stdout: '+OK\r\n:1\r\n', stderr: '' }, ['dump.rdb']]);
});

test('takes directives, and puts a password into the URL', async () => {
  const script = `console.log(process.env.REDIS_URL); ${asking('PING\r\n')}`;
  const { stdout } = await runScript(['--requirepass', 'p@ss/word'], script).ended;
  expect(stdout).toMatch(/^redis:\/\/default:p%40ss%2Fword@127\.0\.0\.1:\d+\n-NOAUTH/);
});

test('passes standard input on, and the exit code back', async () => {
  const script = 'process.stdin.pipe(process.stdout); process.exitCode = 7';
  expect(await runScript([], script, undefined, 'typed').ended).toEqual({ code: 7, stdout: 'typed', stderr: '' });
});

test('waits for a command that shuts the server down', async () => {
  const script = `${asking('SHUTDOWN\r\n')}; process.exitCode = 3`;
  expect(await runScript([], script).ended).toEqual({ code: 3, stdout: '', stderr: '' });
});

test.each([
  [['pytest'], 1, 'no command to run'],
  [['--'], 1, 'no command to run'],
  [['--seed', '1.5', '--', 'pytest'], 1, '--seed takes a whole number'],
  [['--now', '2030-02-30', '--', 'pytest'], 1, '--now takes an ISO date'],
  [['--now', '1/2/2030', '--', 'pytest'], 1, '--now takes an ISO date'],
  [['--load', 'missing.rdb', '--', 'pytest'], 1, 'missing.rdb'],
  [['--cluster', '--sentinel', '--', 'pytest'], 1, 'one of --cluster and --sentinel'],
  [['--hz', 'x', '--', 'pytest'], 1, "'hz x'"],
])('%j fails with one line', async (words, expected, cause) => {
  const { code, stderr } = await resplica(['run', ...words]).ended;
  expect([code, stderr.split('\n')]).toEqual([expected, [expect.stringContaining(cause), '']]);
});

test('a command that does not exist gives 127, and is named', async () => {
  const { code, stderr } = await resplica(['run', '--', './missing']).ended;
  // On Windows, cmd.exe says so in its own words.
  const message = process.platform === 'win32' ? 'missing' : 'resplica: ./missing: command not found\n';
  expect([code, stderr]).toEqual([127, expect.stringContaining(message)]);
});

describe.skipIf(process.platform === 'win32')('signals', () => {
  const WAITING = "process.stdin.resume(); console.log('ready')";

  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s reaches the command, which still has its server', async (signal) => {
    const script = `process.on('${signal}', () => { process.stdin.destroy(); ${asking('PING\r\n')} }); ${WAITING}`;
    const { child, prints, ended } = runScript([], script, undefined, null);
    await prints('ready');
    child.kill(signal);
    expect(await ended).toMatchObject({ code: 0, stdout: 'ready\n+PONG\r\n' });
  });

  test('a command that a signal ends gives the code that a shell would', async () => {
    const { child, prints, ended } = runScript([], WAITING, undefined, null);
    await prints('ready');
    child.kill('SIGTERM');
    expect((await ended).code).toBe(143);
  });
});

test('repeats chance under --seed, and starts the clock at --now', async () => {
  const script = asking('SADD s a b c d e f g h i j k l\r\nSPOP s 6\r\nRESPLICA CLOCK NOW\r\n');
  const flags = ['--seed', '-7', '--now=2030-01-31T12:00+01:00'];
  const runs = await Promise.all([1, 2].map(() => runScript(flags, script).ended));
  const [[draw, time], [again]] = runs.map(({ stdout }) => stdout.split(/:(?=\d{13})/));
  expect(draw).toBe(again);
  expect(Number(time) - Date.parse('2030-01-31T11:00Z')).toSatisfy((ms) => ms >= 0 && ms < 60_000);
});

test.each([
  [[], 'REDIS_URL', 2],
  [['--sentinel', '--sentinels', 1], 'REDIS_SENTINELS', 2],
  [['--cluster', '--replicas', 0], 'REDIS_CLUSTER_NODES', 1],
])('%j starts from the dump of --load, resets to it, and sets %s', async (flags, variable, keyCount) => {
  const dir = folderWith();
  await (await testServer({ config: { dir }, data: { a: 'v', b: 'v' } })).call('SAVE');
  const script = `console.log(process.env.${variable}); ${asking('FLUSHALL\r\nRESPLICA RESET\r\nDBSIZE\r\nGET b\r\n')}`;
  const { stdout, stderr } = await runScript([...flags, '--load', 'dump.rdb'], script, dir).ended;
  const [addresses, ...replies] = stdout.split('\n');
  expect([stderr, replies.join('\n')]).toEqual(['', `+OK\r\n+OK\r\n:${keyCount}\r\n$1\r\nv\r\n`]);
  expect(addresses.match(/127\.0\.0\.1:\d+/g)).toHaveLength(flags[0] === '--cluster' ? 3 : 1);
});

test('ends with the command, although that has spawned a server and left one offline', async () => {
  const { code, stdout } = await runScript([], asking('RESPLICA SPAWN\r\nRESPLICA OFFLINE 3600000\r\n')).ended;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/redis:\/\/127.*\r\n\+OK/)]);
});
