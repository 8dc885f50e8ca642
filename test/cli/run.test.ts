import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/files.ts';
import { useProgram } from '../support/program.ts';
import { RawClient } from '../support/raw-client.ts';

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
  [['--hz', 'x', '--', 'pytest'], 1, "'hz x'"],
  [['--', './missing'], 127, './missing: command not found'],
])('%j fails with one line', async (words, expected, cause) => {
  const { code, stderr } = await resplica(['run', ...words]).ended;
  expect([code, stderr.split('\n')]).toEqual([expected, [expect.stringContaining(cause), '']]);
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
