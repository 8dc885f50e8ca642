import assert from 'node:assert/strict';
import { closeSync, openSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ask, check, folder, freePort, RESPLICA, saved, server, start, until } from './support.mjs';

/** libuv's UV_FS_O_EXLOCK: nobody else may open the file. */
const EXCLUSIVE = 0x1000_0000;
const FILES = [
  ['dump.rdb', { save: '3600 1' }, 'SAVE'],
  ['appendonlydir/appendonly.aof.manifest', { appendonly: 'yes' }, 'BGREWRITEAOF'],
];
const status = (redis) => redis.call('INFO', 'persistence');

async function savedServer(config, command) {
  const dir = folder();
  const redis = await server({ dir, ...config }, { data: { k: 'v' } });
  await redis.call(command);
  await saved(redis);
  return { dir, redis };
}

check('run starts npm', async () => {
  const cwd = folder();
  writeFileSync(join(cwd, 'package.json'), '{ "scripts": { "test": "node -p process.env.REDIS_URL" } }');
  assert.match((await start([...RESPLICA, 'run', '--', 'npm', 'test'], { cwd }).ended).stdout, /^redis:\/\/127/m);
});

check('run gives a .cmd file its arguments unchanged', async () => {
  const cwd = folder();
  writeFileSync(join(cwd, 'show.js'), 'console.log(JSON.stringify(process.argv.slice(2)))');
  writeFileSync(join(cwd, 'show.cmd'), '@node "%~dp0show.js" %*\r\n');
  // Wine's cmd.exe expands `%*` twice, so a percent sign can be checked only with a program that needs no cmd.exe.
  const args = ['a b', '', 'say "hi"', 'a&echo b', '<|>', '^', '!OS!', 'C:\\dir\\', '(*)', 'é'];
  const { stdout } = await start([...RESPLICA, 'run', '--', 'show', ...args], { cwd }).ended;
  assert.deepEqual(JSON.parse(stdout), args);
  const direct = await start([...RESPLICA, 'run', '--', 'node', 'show.js', ...args, '%OS%', 'a\nb'], { cwd }).ended;
  assert.deepEqual(JSON.parse(direct.stdout), [...args, '%OS%', 'a\nb']);
  const { code, stderr } = await start([...RESPLICA, 'run', '--', 'show', 'a\nb'], { cwd }).ended;
  assert.deepEqual([code, /line breaks/.test(stderr)], [126, true]);
});

check("npm start serves, with cmd.exe's quotes", async () => {
  const port = await freePort();
  const line = `npm start -- --port ${port} --save '' --dir "${folder()}"`;
  const options = { cwd: 'node_modules/resplica', windowsVerbatimArguments: true };
  const { prints, ended } = start(['cmd.exe', '/c', line], options);
  await prints('Ready to accept connections');
  assert.equal(await ask(port, 'CONFIG GET save', 'SHUTDOWN'), '*2\r\n$4\r\nsave\r\n$0\r\n\r\n');
  assert.equal((await ended).code, 0);
});

check('a path that is no pipe is refused with the form that works', async () => {
  await assert.rejects(server({ unixsocket: 'redis.sock' }), /names a pipe/);
});

for (const [file, config, command] of FILES) {
  check(`${command} waits for a program that reads ${file}`, async () => {
    const { dir, redis } = await savedServer(config, command);
    const reading = "fs.openSync(process.argv[1]); console.log('open'); setTimeout(() => {}, 300)";
    await start([process.execPath, '-e', reading, join(dir, file)]).prints('open');
    await redis.call(command);
    await saved(redis);
    assert.doesNotMatch(await status(redis), /status:err/);
  });

  check(`${file} is not taken for lost while another program has it to itself`, async () => {
    const { dir, redis } = await savedServer(config, command);
    const before = readdirSync(dir, { recursive: true });
    const fd = openSync(join(dir, file), EXCLUSIVE);
    // The files are checked twice a second.
    await sleep(1200);
    const reply = await ask(redis.port, 'SET k w');
    closeSync(fd);
    assert.deepEqual([reply, readdirSync(dir, { recursive: true })], ['+OK\r\n', before]);
  });
}

check(
  'writes go on while a BGSAVE waits for a reader, and resume as soon as one that outlasted it has gone',
  async () => {
    const { dir, redis } = await savedServer({ save: '3600 1' }, 'SAVE');
    // A retry that waited for the server's clock would now never come.
    redis.clock.freeze();
    const fd = openSync(join(dir, 'dump.rdb'), 'r');
    await redis.call('BGSAVE');
    await sleep(300);
    const meanwhile = await ask(redis.port, 'SET k w');
    await until(async () => /rdb_last_bgsave_status:err/.test(await status(redis))).finally(() => closeSync(fd));
    assert.equal(meanwhile, '+OK\r\n');
    await until(async () => (await ask(redis.port, 'SET k x')) === '+OK\r\n');
  },
);
