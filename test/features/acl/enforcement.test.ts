import { describe, expect, it } from 'vitest';
import { folderWith } from '../../support/files.ts';
import { rawClient, testServer } from '../../support/server.ts';

const OK = '+OK\r\n';
const NO_KEY = '-NOPERM No permissions to access a key\r\n';

/** A server, and a connection that is logged in as a user with these rules. */
async function loggedIn(rules, options?) {
  const server = await testServer(options);
  await server.call('ACL', 'SETUSER', 'ann', 'on', '>pw', ...rules.split(' '));
  const client = await rawClient(server);
  expect(await client.call('AUTH', 'ann', 'pw')).toBe(OK);
  return { server, client, edit: (...more) => server.call('ACL', 'SETUSER', 'ann', ...more) };
}

async function logOf(server) {
  const entries = await server.call('ACL', 'LOG');
  return entries.map((entry) => [1, 3, 5, 7, 9].map((index) => entry[index]).join(' '));
}

describe('the rules hold', () => {
  it('for a transaction whose user lost a key after queueing', async () => {
    const { server, client, edit } = await loggedIn('+@all ~a ~b');
    for (const words of [['MULTI'], ['SET', 'a', '1'], ['SET', 'b', '1']]) await client.call(...words);
    await edit('resetkeys', '~b');
    expect(await client.call('EXEC')).toMatch(/^\*2\r\n-NOPERM ACLs rules changed .* specified keys\r\n\+OK/);
    expect(await server.call('KEYS', '*')).toEqual(['b']);
    expect(await logOf(server)).toEqual(['1 key multi a ann']);
  });

  it('for the rest of a transaction that deletes its own user', async () => {
    const { server, client } = await loggedIn('+@all ~a');
    for (const words of [['MULTI'], ['ACL', 'DELUSER', 'ann'], ['EVAL', "redis.call('SET', 'b', 1)", '0']]) {
      await client.call(...words);
    }
    expect(await client.call('EXEC')).toMatch(/^\*2\r\n:1\r\n-NOPERM/);
    await client.closed;
    expect(await server.call('DBSIZE')).toBe(0);
  });

  it('for a blocked command that wakes', async () => {
    const { server, client, edit } = await loggedIn('+@all ~jobs');
    client.send('BLPOP', 'jobs', '0');
    await expect.poll(() => server.call('INFO', 'clients')).toContain('blocked_clients:1');
    await edit('resetkeys');
    await server.call('RPUSH', 'jobs', 'x');
    expect(await client.read()).toBe(NO_KEY);
    expect(await server.call('LLEN', 'jobs')).toBe(1);
  });

  it('in a script, where only asking is not logged', async () => {
    const { server, client } = await loggedIn('+@all ~a');
    expect(await client.call('EVAL', "return redis.acl_check_cmd('GET', 'c')", '0')).toBe('$-1\r\n');
    expect(await client.call('EVAL', "return redis.pcall('GET', 'b')", '0')).toBe(
      '-ERR ACL failure in script: No permissions to access a key\r\n',
    );
    expect(await logOf(server)).toEqual(['1 key lua b ann']);
  });

  it("for SORT's patterns, which take one selector that has SORT and reads every key", async () => {
    const { client, edit } = await loggedIn('+sort ~a (+get ~*)');
    expect(await client.call('SORT', 'a', 'BY', 'w*')).toMatch(/^-ERR BY option of SORT denied/);
    expect(await client.call('SORT', 'a', 'GET', 'w*')).toMatch(/^-ERR GET option of SORT denied/);
    await edit('%R~*');
    expect(await client.call('SORT', 'a', 'BY', 'w*', 'GET', 'w*')).toBe('*0\r\n');
  });

  it.each([
    'XREADGROUP GROUP streams streams STREAMS stream >',
    'XREADGROUP COUNT 1 GROUP streams c STREAMS stream >',
    'XREADGROUP NOACK GROUP streams streams STREAMS stream >',
    'XREADGROUP GROUP g c GROUP streams streams STREAMS stream >',
    'XREAD COUNT 1 STREAMS streams stream 0 0',
    'GEORADIUS places 0 0 1 km STORE store STORE out',
    'GEORADIUS places 0 0 1 km STOREDIST store STOREDIST out',
    'GEORADIUSBYMEMBER places store 1 km STORE storedist STORE out',
    'SORT places ALPHA BY store STORE out',
    'SORT places ALPHA STORE store STORE out',
    'SORT places ALPHA STORE get STORE out',
    'MIGRATE 127.0.0.1 0  0 1 AUTH keys KEYS out keys keys',
    'MIGRATE 127.0.0.1 0 out 0 1 AUTH2 keys keys',
  ])('where a name looks like a keyword: %s', async (line) => {
    const words = line.split(' ');
    const key = words.includes('out') ? 'out' : 'stream';
    const others = words.filter((word) => word !== key).map((word) => `~${word}`);
    const { server, client, edit } = await loggedIn(['+@all', ...others].join(' '));
    await server.call('XGROUP', 'CREATE', 'stream', 'streams', '0', 'MKSTREAM');
    await server.call('GEOADD', 'places', '0', '0', 'store');
    expect(await client.call(...words)).toBe(NO_KEY);
    expect(await logOf(server)).toEqual([`1 key toplevel ${key} ann`]);
    await edit(`~${key}`);
    expect(await client.call(...words)).not.toMatch(/^-/);
  });

  it('for server.call, which needs no password', async () => {
    const server = await testServer({ config: { user: 'default on >pw ~* +@read' } });
    expect(await server.call('GET', 'a')).toBe(null);
    await expect(server.call('SET', 'a', 1)).rejects.toThrow("User default has no permissions to run the 'set'");
  });

  it('but not for the log, which is replayed whatever they are now', async () => {
    const config = { dir: folderWith(), appendonly: true, user: ['default on nopass ~* +get'] };
    const server = await testServer({ config: { ...config, user: [...config.user, 'ann on >pw ~* +set'] } });
    const client = await rawClient(server);
    await client.call('AUTH', 'ann', 'pw');
    await client.call('SET', 'a', '1');
    await server.restart();
    expect(await server.call('GET', 'a')).toBe('1');
  });
});

describe('a client is disconnected', () => {
  it('when its user is deleted, but not when it is only switched off', async () => {
    const { server, client, edit } = await loggedIn('+ping');
    await edit('off');
    expect(await client.call('PING')).toBe('+PONG\r\n');
    await server.call('ACL', 'DELUSER', 'ann');
    await client.closed;
  });

  it.each(['SUBSCRIBE', 'PSUBSCRIBE', 'SSUBSCRIBE'])('when it loses a channel that it has by %s', async (command) => {
    const { client, edit } = await loggedIn('+@all &a &b');
    await client.call(command, 'a');
    await edit('resetchannels', '(&a)');
    expect(await client.call('PING')).toContain('pong');
    await edit('clearselectors');
    await client.closed;
  });
});

describe('logging in', () => {
  it('takes any of the passwords of a user that is on', async () => {
    const { client, edit } = await loggedIn('>other');
    expect(await client.call('AUTH', 'ann', 'other')).toBe(OK);
    expect(await client.call('AUTH', 'ann', 'p')).toMatch(/^-WRONGPASS/);
    await edit('off');
    expect(await client.call('AUTH', 'ann', 'pw')).toMatch(/^-WRONGPASS/);
  });

  it.each(['off', '>pw'])('is needed once the default user is %s', async (rule) => {
    const server = await testServer();
    await server.call('ACL', 'SETUSER', 'default', rule);
    expect(await (await rawClient(server)).call('PING')).toMatch(/^-NOAUTH/);
  });

  it("follows requirepass, which replaces the default user's passwords and nothing else", async () => {
    const server = await testServer({ config: { user: 'default on >old ~* +@all -get' } });
    await server.call('CONFIG', 'SET', 'requirepass', 'new');
    const client = await rawClient(server);
    expect(await client.call('AUTH', 'old')).toMatch(/^-WRONGPASS/);
    expect(await client.call('AUTH', 'new')).toBe(OK);
    expect(await client.call('GET', 'a')).toMatch(/^-NOPERM/);
  });
});

describe('ACL LOG', () => {
  it('counts repeats within a minute, and keeps the latest acllog-max-len entries', async () => {
    const { server, client } = await loggedIn('+get', { config: { 'acllog-max-len': 3 } });
    for (const key of ['a', 'b', 'c', 'b']) await client.call('GET', key);
    await client.call('AUTH', 'bob', 'secret');
    expect(await logOf(server)).toEqual(['1 auth toplevel AUTH bob', '2 key toplevel b ann', '1 key toplevel c ann']);
    server.clock.advance(61_000);
    await client.call('GET', 'b');
    expect((await logOf(server))[0]).toBe('1 key toplevel b ann');
    expect(String(await server.call('ACL', 'LOG'))).not.toContain('secret');
    expect(await server.call('INFO', 'stats')).toMatch(/denied_auth:1\r\n.*denied_cmd:0\r\n.*denied_key:5\r\n/);
  });
});

it('reset brings back the users that the server started with', async () => {
  const { server, client } = await loggedIn('+ping', { config: { user: 'bob on nopass +get', requirepass: 'pw' } });
  await server.call('ACL', 'DELUSER', 'bob');
  await client.call('GET', 'a');
  await server.call('ACL', 'SETUSER', 'default', 'reset');
  server.reset();
  await client.closed;
  expect(await server.call('ACL', 'LIST')).toEqual([
    'user bob on nopass sanitize-payload resetchannels -@all +get',
    expect.stringMatching(/^user default on sanitize-payload #\w{64} ~\* &\* \+@all$/),
  ]);
  expect(await logOf(server)).toEqual([]);
});

it('GENPASS does not follow the seed', async () => {
  const servers = [await testServer({ seed: 1 }), await testServer({ seed: 1 })];
  const [first, second] = await Promise.all(servers.map((server) => server.call('ACL', 'GENPASS')));
  expect(first).toMatch(/^[0-9a-f]{64}$/);
  expect(second).not.toBe(first);
  expect(await servers[0].call('ACL', 'GENPASS', 9)).toHaveLength(3);
});
