import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../support/files.ts';
import { CODE_AFTER_SIGTERM, PATIENCE, useProgram } from '../support/program.ts';
import { freePort } from '../support/redis-process.ts';
import { rawClient, testServer } from '../support/server.ts';

const READY = 'Ready to accept connections tcp on 127.0.0.1:';
const run = useProgram();

async function serving(words, cwd?, input?) {
  const port = await freePort();
  const server = run([...words, '--port', port], cwd, input);
  await server.prints(READY + port);
  return { ...server, client: await rawClient({ port }) };
}

test('--help and --version print and leave', async () => {
  expect(await run(['--help']).ended).toMatchObject({ code: 0, stdout: expect.stringContaining('Usage: resplica') });
  expect(await run(['-v']).ended).toMatchObject({ code: 0, stdout: expect.stringContaining('v=8.8.0') });
});

test('flags override the file, and CONFIG REWRITE writes to it', async () => {
  const cwd = folderWith({ 'my.conf': 'hz 20\ntimeout 7\nsupervised auto\nsave ""' });
  const { client, ended, prints } = await serving(['my.conf', '--hz', 30], cwd);
  await prints("my.conf:3: 'supervised auto' is not supported");
  await client.call('CONFIG', 'REWRITE');
  expect(readFileSync(join(cwd, 'my.conf'), 'utf8')).toMatch(/^hz 30\ntimeout 7\n/);
  client.send('SHUTDOWN');
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});

test('- reads directives from standard input', async () => {
  const { client } = await serving(['-'], undefined, 'hz 42');
  expect(await client.call('CONFIG', 'GET', 'hz')).toContain('42');
});

test.each([
  [['--port', 'x'], "command line: 'port x': argument couldn't be parsed into an integer"],
  [['--port', 0], 'Configured to not listen anywhere'],
  [['--sentinel'], '`resplica sentinel` starts'],
  [['missing.conf'], 'missing.conf (ENOENT)'],
  [['--port', 0, '--logfile', 'missing/log'], 'no such file or directory'],
])('%j fails with one line', async (words, cause) => {
  const { code, stderr } = await run(words).ended;
  expect([code, stderr.split('\n')]).toEqual([1, [expect.stringContaining(cause), '']]);
});

test('a port in use gets one line, is in the server log too, and no file is written', async () => {
  const [{ port }, cwd] = [await testServer(), folderWith()];
  const { code, stdout, stderr } = await run(['--port', port], cwd).ended;
  expect(stdout).toContain('# Address already in use');
  expect([code, readdirSync(cwd)]).toEqual([1, []]);
  expect(stderr).toMatch(/^resplica: Cannot listen on 127.0.0.1:\d+: the address is already in use.*\n$/);
});

describe('daemonize yes', () => {
  test('returns once the server is ready, which goes on with the directives of standard input', async () => {
    const [port, cwd] = [await freePort(), folderWith()];
    const ended = await run(['-', '--port', port, '--pidfile', 'pid'], cwd, 'daemonize yes\nhz 42\nsave ""').ended;
    const pid = Number(readFileSync(join(cwd, 'pid'), 'utf8'));
    onTestFinished(() => existsSync(join(cwd, 'pid')) && process.kill(pid, 'SIGKILL'));
    expect(ended).toEqual({ code: 0, stdout: expect.stringMatching(/Ready to accept .*\d\n$/), stderr: '' });
    const client = await rawClient({ port });
    expect(await client.call('INFO', 'server')).toMatch(new RegExp(`process_id:${pid}\r.*\nhz:42\r`, 's'));
    client.send('SHUTDOWN');
    await expect.poll(() => readdirSync(cwd), PATIENCE).toEqual([]);
  });

  test('fails with the cause if the server cannot start', async () => {
    const { port } = await testServer();
    const { code, stderr } = await run(['--daemonize', 'yes', '--port', port, '--logfile', 'log']).ended;
    expect([code, stderr.split('\n')]).toEqual([1, [expect.stringContaining('already in use'), '']]);
  });
});

describe.skipIf(process.platform === 'win32')('signals', () => {
  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s saves, stops cleanly and removes the pid file', async (signal) => {
    const cwd = folderWith();
    const { child, ended } = await serving(['--pidfile', 'pid', '--save', 3600, 1], cwd);
    expect(readFileSync(join(cwd, 'pid'), 'utf8')).toBe(`${child.pid}\n`);
    child.kill(signal);
    expect(await ended).toMatchObject({ code: 0, stderr: '' });
    expect(readdirSync(cwd)).toEqual(['dump.rdb']);
  });

  test('shutdown-on-sigterm chooses whether to save, and logfile takes the log', async () => {
    const cwd = folderWith({ log: '' });
    const flags = ['--port', await freePort(), '--save', 1, 1, '--shutdown-on-sigterm', 'nosave', '--logfile', 'log'];
    const { child, ended } = run(flags, cwd);
    await expect.poll(() => readFileSync(join(cwd, 'log'), 'utf8'), PATIENCE).toContain(READY);
    child.kill('SIGTERM');
    expect(await ended).toEqual({ code: 0, stdout: '', stderr: '' });
    expect(existsSync(join(cwd, 'dump.rdb'))).toBe(false);
  });
});

test('keeps RESPLICA closed, and names the directive that opens it', async () => {
  const { client } = await serving([]);
  expect(await client.call('RESPLICA', 'RESET')).toContain('enable-test-controls');
});

test('with the test controls open, spawns, restarts from its files, and still stops on a signal', async () => {
  const { client, child, ended } = await serving(['--enable-test-controls', 'local']);
  const port = client.socket.remotePort;
  await client.call('SET', 'k', 'v');
  const spawned = await rawClient({ port: Number(/:(\d+)\r/.exec(await client.call('RESPLICA', 'SPAWN'))[1]) });
  expect(await spawned.call('DBSIZE')).toBe(':0\r\n');
  expect(await client.call('RESPLICA', 'RESTART')).toBe('+OK\r\n');
  await expect.poll(async () => (await rawClient({ port })).call('GET', 'k'), PATIENCE).toBe('$1\r\nv\r\n');
  child.kill('SIGTERM');
  expect(await ended).toMatchObject({ code: CODE_AFTER_SIGTERM, stderr: '' });
});
