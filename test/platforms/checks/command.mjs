import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ask, atEnd, check, folder, freePort, IS_WINDOWS, RESPLICA, server, start, until } from './support.mjs';

async function serving(cwd, flags = [], env = {}) {
  const port = await freePort();
  const running = start([...RESPLICA, '--port', port, ...flags], { cwd, env: { ...process.env, ...env } });
  await running.prints('Ready to accept connections');
  return { ...running, port };
}

check('the command answers, and keeps its data through a kill and a SHUTDOWN', async () => {
  const cwd = folder();
  const first = await serving(cwd);
  assert.equal(await ask(first.port, 'INCR n', 'SETRANGE big 999999 x'), ':1\r\n:1000000\r\n');
  await first.kill();
  const second = await serving(cwd);
  await ask(second.port, 'INCR n', 'SHUTDOWN');
  assert.equal((await second.ended).code, 0);
  assert.equal(await ask((await serving(cwd)).port, 'INCR n', 'STRLEN big'), ':3\r\n:1000000\r\n');
});

check('the command serves a Unix socket or a named pipe, whose clients are local', async () => {
  const cwd = folder();
  const path = IS_WINDOWS ? `\\\\.\\pipe\\${basename(cwd)}` : join(cwd, 's');
  await serving(cwd, ['--unixsocket', path, '--unixsocketperm', 700, '--save', "''"]);
  assert.equal(await ask(path, 'PING'), '+PONG\r\n');
});

check('a script cannot fill the heap', async () => {
  const small = { NODE_OPTIONS: '--max-old-space-size=100', DENO_V8_FLAGS: '--max-old-space-size=100' };
  const { port } = await serving(folder(), ['--save', '', '--busy-reply-threshold', 60_000], small);
  const hoarding = 'EVAL "local t = {} for i = 1, 1e9 do t[i] = {i, i, i, i} end" 0';
  assert.match(await ask(port, hoarding, 'PING'), /^-ERR not enough memory.*\r\n\+PONG/);
});

check('daemonize returns once the server is ready, and a port clash fails with the cause', async () => {
  const [cwd, port] = [folder(), await freePort()];
  const pidfile = join(cwd, 'pid');
  const daemonize = () =>
    start([...RESPLICA, '--port', port, '--daemonize', 'yes', '--dir', cwd, '--pidfile', pidfile]).ended;
  atEnd(() => existsSync(pidfile) && process.kill(Number(readFileSync(pidfile, 'utf8')), 'SIGKILL'));
  assert.equal((await daemonize()).code, 0);
  assert.match(await ask(port, 'INFO server'), new RegExp(`process_id:${readFileSync(pidfile, 'utf8').trim()}\r`));
  const { code, stderr } = await daemonize();
  assert.deepEqual([code, /already in use/.test(stderr)], [1, true]);
  await ask(port, 'SHUTDOWN');
  await until(() => !existsSync(pidfile));
});

check('run gives its server to the client, and the exit code back', async () => {
  const run = (...words) => start([...RESPLICA, 'run', '--', ...words], { input: 'SET k é\nGET k\n' }).ended;
  assert.deepEqual(await run(...RESPLICA, 'cli', '--json'), { code: 0, stdout: '"OK"\n"é"\n', stderr: '' });
  assert.equal((await run(...RESPLICA, 'cli', '-e', 'GET')).code, 1);
  assert.equal((await run('no-such-command')).code, 127);
});

check('the client pipes requests in, and says when nothing listens', async () => {
  const redis = await server();
  const cli = (words, input) => start([...RESPLICA, 'cli', '-p', redis.port, ...words], { input }).ended;
  assert.match((await cli(['--pipe'], 'INCR n\r\n'.repeat(20_000))).stdout, /errors: 0, replies: 20000\n$/);
  await redis.goOffline();
  assert.match((await cli(['PING'])).stderr, /^Could not connect .*: Connection refused\n$/);
});

// On Windows, one process cannot send another a signal that it can catch.
if (!IS_WINDOWS) {
  check('SIGTERM saves and stops', async () => {
    const cwd = folder();
    const { child, ended } = await serving(cwd, ['--save', 3600, 1]);
    process.kill(child.pid, 'SIGTERM');
    assert.deepEqual([(await ended).code, existsSync(join(cwd, 'dump.rdb'))], [0, true]);
  });
}
