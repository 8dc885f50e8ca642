import { describe, expect, onTestFinished, test } from 'vitest';
import { Config } from '../../../src/config/config.ts';
import { startSentinel } from '../../../src/index.ts';
import { Server } from '../../../src/server.ts';
import { folderWith } from '../../support/files.ts';
import { rawClient, testServer } from '../../support/server.ts';

const VERSIONS = ['6.2', '7.0', '7.2', '7.4', '8.0', '8.2', '8.4', '8.6', '8.8'];
const before = (version) => VERSIONS[VERSIONS.indexOf(version) - 1];
const tableOf = (emulate) => new Server(new Config({ emulate })).engine.commands;

async function session(emulate, config = {}) {
  const client = await rawClient(await testServer({ emulate, config }));
  return async (line, ...more) => (await client.call(...line.split(' '), ...more)).trimEnd();
}

describe('commands', () => {
  test.each(VERSIONS)('%s has exactly the core commands that are declared as no newer', (version) => {
    const core = tableOf('8.8').all.filter(({ spec, name }) => spec.module === undefined && name !== 'resplica');
    const table = tableOf(version);
    const isOldEnough = ({ name, spec }) =>
      name.endsWith('|help') ? table.named(name.split('|')[0]) : Number.parseFloat(spec.since) <= Number(version);
    const wrong = core.filter((each) => Boolean(isOldEnough(each)) !== (table.named(each.name) !== undefined));
    expect(wrong.map(({ name }) => name).filter((name) => !name.startsWith('resplica|'))).toEqual([]);
  });

  test.each([
    ['6.2', 'HTTL h x', '-ERR unknown command `HTTL`, with args beginning with: `h`, `x`,'],
    ['7.2', 'HTTL h x', "-ERR unknown command 'HTTL', with args beginning with: 'h' 'x'"],
    ['7.2', 'ARLEN', "-ERR unknown command 'ARLEN', with args beginning with:"],
    ['8.6', 'ARLEN', "-ERR unknown command 'ARLEN'"],
    ['6.2', 'FUNCTION LIST', '-ERR unknown command `FUNCTION`, with args beginning with: `LIST`,'],
    [
      '6.2',
      'CLIENT SETINFO a b',
      "-ERR Unknown subcommand or wrong number of arguments for 'SETINFO'. Try CLIENT HELP.",
    ],
    ['6.2', 'CONFIG GET a b', "-ERR Unknown subcommand or wrong number of arguments for 'GET'. Try CONFIG HELP."],
    ['6.2', 'CONFIG SET shutdown-timeout 1', '-ERR Unsupported CONFIG parameter: shutdown-timeout'],
    ['7.0', 'CLIENT SETINFO a b', "-ERR unknown subcommand 'SETINFO'. Try CLIENT HELP."],
  ])('%s refuses %s in its own words', async (version, line, error) => {
    expect(await (await session(version))(line)).toBe(error);
  });

  test('a missing command aborts a transaction, and cannot be called by a script or named in an ACL', async () => {
    const call = await session('7.2');
    await call('MULTI');
    await call('HTTL h FIELDS 1 f');
    expect(await call('EXEC')).toMatch(/^-EXECABORT/);
    expect(await call('EVAL', "return redis.call('HTTL', 'h', 'FIELDS', 1, 'f')", 0)).toMatch(/Unknown Redis command/);
    expect(await call('ACL SETUSER ann +httl')).toMatch(/Unknown command or category/);
    expect(await call('ACL SETUSER ann +@array')).toMatch(/Unknown command or category/);
  });

  test('6.2 has STRALGO, whose keys an ACL guards', async () => {
    const call = await session('6.2');
    await call('MSET a ohmytext b mynewtext');
    expect(await call('STRALGO LCS KEYS a b')).toBe('$6\r\nmytext');
    expect(await call('STRALGO LCS LEN STRINGS abc xbc')).toBe(':2');
    await call('ACL SETUSER default resetkeys ~a');
    expect(await call('STRALGO LCS KEYS a b')).toMatch(/^-NOPERM/);
  });
});

describe('options', () => {
  test.each([
    ['7.0', 'EXPIRE k 10 NX', "-ERR wrong number of arguments for 'expire' command"],
    ['7.0', 'SET k v NX GET', '-ERR syntax error'],
    ['7.0', 'BITCOUNT k 0 1 BIT', '-ERR syntax error'],
    ['7.0', 'XADD s MAXLEN ~ 5 7-* f v', '-ERR Invalid stream ID specified as stream command argument'],
    ['7.0', 'GEODIST g a b KM', '-ERR unsupported unit provided. please use m, km, ft, mi'],
    ['7.0', 'INFO server clients', '-ERR syntax error'],
    ['7.0', 'ACL SETUSER ann %R~*', "-ERR Error in ACL SETUSER modifier '%R~*': Syntax error"],
    ['7.2', 'ZRANK z m WITHSCORE', "-ERR wrong number of arguments for 'zrank' command"],
    ['7.4', 'HSCAN h 0 NOVALUES', '-ERR syntax error'],
    ['7.4', 'CLIENT KILL MAXAGE 1000', '-ERR syntax error'],
    ['7.4', 'XREAD STREAMS s +', '-ERR Invalid stream ID specified as stream command argument'],
    ['8.2', 'BITOP DIFF d k k', '-ERR syntax error'],
    ['8.2', 'XTRIM s MAXLEN 1 DELREF', '-ERR syntax error'],
    ['8.4', 'SET k v IFEQ v', '-ERR syntax error'],
    ['8.4', 'XREADGROUP GROUP g c CLAIM 5 STREAMS s >', '-ERR syntax error'],
    ['8.4', 'HEXPIRE h 9 FIELDS 1 f NX', '-ERR The `numfields` parameter must match the number of arguments'],
    ['8.6', 'XADD s IDMPAUTO p * f v', '-ERR Invalid stream ID specified as stream command argument'],
    ['8.6', 'CONFIG SET maxmemory-policy allkeys-lrm', expect.stringContaining('must be one of the following')],
    ['8.8', 'ZUNION 1 z AGGREGATE COUNT', '-ERR syntax error'],
    ['8.8', 'CONFIG SET notify-keyspace-events KS', expect.stringContaining("Use 'Ag$lshzxeKEtmdnoc'.")],
  ])('%s is the first to take %s', async (version, line, error) => {
    const replies = [];
    for (const each of [before(version), version]) {
      const call = await session(each);
      for (const setup of ['SET k v', 'HSET h f v', 'XGROUP CREATE s g 0 MKSTREAM']) await call(setup);
      replies.push(await call(line));
    }
    expect(replies).toEqual([error, expect.not.stringMatching(/^-/)]);
  });

  test('a key or a value that spells a later option is only data', async () => {
    const call = await session('6.2');
    expect(await call('SET NX GET NX')).toBe('+OK');
    expect(await call('XADD DELREF 1-1 7-* ACKED')).toBe('$3\r\n1-1');
    expect(await call('XREAD STREAMS + 0')).toBe('*-1');
  });

  test('COMMAND DOCS leaves out the options that are missing', () => {
    const syntax = (version, name) => tableOf(version).named(name).spec.syntax;
    expect(syntax('7.2', 'set')).toMatch(/^SET key value \[NX \| XX\] \[GET\] /);
    expect(syntax('7.2', 'hscan')).toBe('HSCAN key cursor [MATCH pattern] [COUNT count]');
    expect(syntax('7.2', 'xadd')).not.toMatch(/REF|ACKED|IDMP|\[\]/);
    expect(syntax('8.6', 'json.set')).toBe('JSON.SET key path value [NX | XX]');
  });

  test.each([2, 3])('replies lack the fields that came later, but entries keep theirs, in RESP%i', async (protocol) => {
    const call = await session('6.2');
    for (const line of [`HELLO ${protocol}`, 'XADD s 1-1 lag 5', 'XGROUP CREATE s g 0']) await call(line);
    await call('XREADGROUP GROUP g c STREAMS s >');
    expect(await call('XINFO GROUPS s')).not.toMatch(/lag|entries-read/);
    const full = await call('XINFO STREAM s FULL');
    expect(full).not.toMatch(/entries-read|active-time|idmp|nacked/);
    expect(full.match(/lag|seen-time/g)).toEqual(['lag', 'seen-time']);
    expect(await call('XAUTOCLAIM s g d 0 0 JUSTID')).toBe('*2\r\n$3\r\n0-0\r\n*1\r\n$3\r\n1-1');
  });
});

describe('what the server says of itself', () => {
  test.each(VERSIONS.slice(1))('INFO, HELLO and Lua give %s as the version', async (version) => {
    const call = await session(version);
    const [, full] = /redis_version:(\S+)/.exec(await call('INFO server'));
    expect(full).toMatch(`${version}.`);
    expect(await call('HELLO 3')).toContain(`version\r\n$${full.length}\r\n${full}\r\n`);
    expect(await call('EVAL', 'return redis.REDIS_VERSION', 0)).toContain(full);
  });

  test('INFO, CLIENT INFO, CONFIG GET and ACL CAT lack what came later', async () => {
    const call = await session('7.0');
    await call('SET k v');
    const info = await call('INFO everything');
    expect(info).toMatch(/^db0:keys=1,expires=0,avg_ttl=0$/m);
    expect(info).not.toMatch(/Hotkeys|module:|expired_subkeys/);
    expect(await call('CLIENT INFO')).toMatch(/ multi=-1 qbuf=.* resp=2$/);
    expect(await call('CONFIG GET set-max-listpack-* array-* bf-* availability-zone')).toBe('*0');
    expect(await call('ACL CAT')).not.toMatch(/array|json|bloom/);
    expect(await call('ACL CAT hash')).not.toMatch(/hexpire/);
    expect(await call('COMMAND INFO hexpire')).toBe('*1\r\n$-1');
  });

  test("6.2 describes a command in seven fields, and its scripts lack 7.0's names", async () => {
    const call = await session('6.2');
    expect(await call('COMMAND INFO get')).toMatch(/^\*1\r\n\*7\r\n/);
    expect(await call('EVAL', 'return {redis.REDIS_VERSION or 0, redis.acl_check_cmd or 0}', 0)).toBe('*2\r\n:0\r\n:0');
    expect(await call('EVAL', 'return os.clock()', 0)).toMatch(/nonexistent global variable 'os'/);
    expect(await call('EVAL', '#!lua\nreturn 1', 0)).toMatch(/unexpected symbol near '#'/);
  });

  test('a new user may publish under 6.2, and not later', async () => {
    const publish = async (call) => {
      await call('ACL SETUSER ann on nopass +@all');
      await call('AUTH ann any');
      return call('PUBLISH news hello');
    };
    expect(await publish(await session('6.2'))).toBe(':0');
    expect(await publish(await session('7.0'))).toMatch(/^-NOPERM/);
  });

  test('servers in one process keep their own versions', async () => {
    const [older, latest] = [await session('7.2'), await session('8.8')];
    expect(await older('DIGEST k')).toMatch(/^-ERR unknown command/);
    expect(await latest('DIGEST k')).toBe('$-1');
  });
});

describe('modules', () => {
  const listed = async (server) => (await server.call('MODULE', 'LIST')).map((entry) => `${entry[1]} ${entry[3]}`);

  test('come with 8.0, in its version', async () => {
    expect(await listed(await testServer({ emulate: '7.4' }))).toEqual([]);
    expect(await listed(await testServer({ emulate: '8.2' }))).toEqual(
      expect.arrayContaining(['ReJSON 80200', 'bf 80200', 'timeseries 80200', 'vectorset 1']),
    );
  });

  test('Redis Stack is 7.4 with all but the vector sets', async () => {
    const server = await testServer({ emulate: 'redis-stack' });
    expect(await listed(server)).toContain('ReJSON 20809');
    expect(await server.call('BF.ADD', 'b', 'x')).toBe(1);
    await expect(server.call('VCARD', 'v')).rejects.toThrow('unknown command');
    await expect(server.call('HGETDEL', 'h', 'FIELDS', 1, 'f')).rejects.toThrow('unknown command');
  });

  test.each([
    ['redis-stack', '-Unknown Index name', '-books: no such index', '-Index already exists'],
    ['8.0', '-books: no such index', '-No such index books', '-Index already exists'],
    ['8.6', ...Array(3).fill(expect.stringMatching(/^-SEARCH_INDEX_/))],
  ])("%s has its own words for the query engine's errors", async (version, ...errors) => {
    const call = await session(version);
    const replies = [await call('FT.DROPINDEX books'), await call('FT.SEARCH books *')];
    await call('FT.CREATE books SCHEMA title TEXT');
    expect([...replies, await call('FT.CREATE books SCHEMA title TEXT')]).toEqual(errors);
  });

  test('loadmodule brings the one that it names', async () => {
    const config = { dir: folderWith(), loadmodule: '/opt/redis-stack/lib/rejson.so' };
    const server = await testServer({ emulate: '7.2', config });
    expect(await listed(server)).toEqual(['ReJSON 20809']);
    expect(await server.call('JSON.SET', 'j', '$', '1')).toBe('OK');
    await expect(server.call('BF.ADD', 'b', 'x')).rejects.toThrow('unknown command');
  });
});

test('the primary of a Sentinel group emulates the version, also after a failover', async () => {
  const group = await startSentinel({ emulate: '6.2' });
  onTestFinished(() => group.close());
  await group.primary.call('SET', 'k', 'v');
  await group.failover();
  expect(await group.primary.call('GET', 'k')).toBe('v');
  await expect(group.primary.call('LMPOP', 1, 'l', 'LEFT')).rejects.toThrow('unknown command');
});
