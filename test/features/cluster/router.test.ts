import { expect, it } from 'vitest';
import { showFrame } from '../../support/resp.ts';
import { rawClient } from '../../support/server.ts';
import { testCluster } from '../../support/topologies.ts';

const CROSS_SLOT = "-CROSSSLOT Keys in request don't hash to the same slot";
const TRY_AGAIN = '-TRYAGAIN Multiple keys request during rehashing of slot';
const B = 3300;

/** Sends each line as a command, and gives the last reply. */
async function connect(node) {
  const client = await rawClient(node);
  const next = async () => showFrame(await client.frame());
  const say = async (...lines) => {
    let reply = '';
    for (const line of lines) {
      client.send(...(Array.isArray(line) ? line : line.split(' ')));
      reply = await next();
    }
    return reply;
  };
  return Object.assign(say, { next });
}

async function setUp(options = {}) {
  const cluster = await testCluster({ replicas: 0, ...options });
  const address = (index) => `127.0.0.1:${cluster.nodes[index].port}`;
  const blocked = (index) =>
    expect.poll(() => cluster.nodes[index].call('INFO'), { timeout: 30_000 }).toContain('blocked_clients:1');
  return { cluster, address, blocked, say: await connect(cluster.nodes[0]) };
}

it('serves its own slots, and names the owner of the others', async () => {
  const { say, address } = await setUp();
  expect(await say('SET b 1', 'GET b')).toBe('"1"');
  expect(await say('GET a')).toBe(`-MOVED 15495 ${address(2)}`);
  expect(await say('MGET b {b}x')).toBe('*["1" $nil]');
  expect(await say('MGET b f')).toBe(CROSS_SLOT);
  expect(await say('SELECT 1')).toBe('-ERR SELECT is not allowed in cluster mode');
});

it('runs a transaction only if all its keys share a slot that is still here', async () => {
  const { cluster, say, address } = await setUp();
  expect(await say('MULTI', 'SET b 1', 'SET f 1', 'EXEC')).toBe(CROSS_SLOT);
  expect(await say('MULTI', 'SET a 1', 'EXEC')).toMatch(/^-EXECABORT/);
  expect(await say('MULTI', 'INCR b', 'INCR {b}x', 'EXEC')).toBe('*[:1 :1]');
  await say('MULTI', 'INCR b');
  await cluster.moveSlot(B, 1);
  expect(await say('EXEC')).toBe(`-MOVED ${B} ${address(1)}`);
  expect(await say('EXEC')).toBe('-ERR EXEC without MULTI');
});

it('keeps a script on its node, and in one slot if it declares flags', async () => {
  const { say } = await setUp();
  const run = (source) => say(['EVAL', source, 1, 'b']);
  const other = "return redis.call('incr', 'f')";
  expect(await say(['EVAL', 'return 1', 2, 'b', 'f'])).toBe(CROSS_SLOT);
  expect(await run("return redis.call('get', 'a')")).toContain('non local key');
  expect(await run("return redis.call('mget', 'b', 'f')")).toContain("Command 'mget' in script attempted");
  expect(await run(other)).toBe(':1');
  expect(await run(`#!lua\n${other}`)).toContain('do not hash to the same slot');
  expect(await run(`#!lua flags=allow-cross-slot-keys\n${other}`)).toBe(':2');
});

it("lets SORT use only patterns that stay in its key's slot", async () => {
  const { say } = await setUp();
  expect(await say('RPUSH b 1', 'SET {b}1 7', 'SORT b BY {b}* GET {b}* GET #')).toBe('*["7" "1"]');
  expect(await say('SORT b BY w*')).toMatch(/^-ERR BY option of SORT denied in Cluster mode/);
  expect(await say('SORT b GET *{b}')).toMatch(/^-ERR GET option of SORT denied in Cluster mode/);
});

it('answers ASK and TRYAGAIN while a slot moves, and MOVED afterwards', async () => {
  const { cluster, say, address } = await setUp();
  const target = await connect(cluster.nodes[1]);
  await say('MSET b 1 {b}left 2');
  const move = await cluster.beginMove(B, 1, { leave: ['{b}left'] });
  expect(await say('GET {b}left')).toBe('"2"');
  expect(await say('GET b')).toBe(`-ASK ${B} ${address(1)}`);
  expect(await say('MGET b {b}left')).toBe(TRY_AGAIN);
  expect(await target('ASKING', 'GET b')).toBe('"1"');
  expect(await target('GET b')).toBe(`-MOVED ${B} ${address(0)}`);
  expect(await target('ASKING', 'MGET b {b}left')).toBe(TRY_AGAIN);
  expect(await target('ASKING', 'MULTI', 'INCR b', 'INCR b', 'EXEC')).toBe('*[:2 :3]');
  expect(await target('ASKING', ['EVAL', "return redis.call('get', KEYS[1])", 1, 'b'])).toBe('"3"');
  await move.finish();
  expect(await say('GET {b}left')).toBe(`-MOVED ${B} ${address(1)}`);
  expect(await target('MGET b {b}left')).toBe('*["3" "2"]');
});

it('sends a blocked client after its slot', async () => {
  const { cluster, say, address, blocked } = await setUp();
  const popped = say('BLPOP b 0');
  await blocked(0);
  await cluster.moveSlot(B, 2);
  expect(await popped).toBe(`-MOVED ${B} ${address(2)}`);
});

it('serves a client that blocked after ASKING', async () => {
  const { cluster, blocked } = await setUp();
  const [waiter, pusher] = [await connect(cluster.nodes[1]), await connect(cluster.nodes[1])];
  await cluster.beginMove(B, 1);
  const popped = waiter('ASKING', 'BLPOP b 0');
  await blocked(1);
  await pusher('ASKING', 'RPUSH b job');
  expect(await popped).toBe('*["b" "job"]');
});

it('reads from a replica only after READONLY, and never writes there', async () => {
  const { cluster, say, address } = await setUp({ shards: 1, replicas: 1 });
  const replica = await connect(cluster.nodes[1]);
  const moved = `-MOVED ${B} ${address(0)}`;
  await say('SET b 1');
  await cluster.sync();
  expect(await replica('GET b')).toBe(moved);
  expect(await replica('READONLY', 'GET b')).toBe('"1"');
  expect(await replica('SET b 2')).toBe(moved);
  expect(await replica('MULTI', 'GET b', 'EXEC')).toBe('*["1"]');
  expect(await replica('READWRITE', 'GET b')).toBe(moved);
  expect(await replica('READONLY', 'RESET', 'GET b')).toBe(moved);
});

it('is down while a slot has no primary, unless told to serve the rest', async () => {
  const { cluster, say } = await setUp();
  await cluster.nodes[2].goOffline();
  expect(await say('GET b')).toBe('-CLUSTERDOWN The cluster is down');
  expect(await say('CONFIG SET cluster-allow-reads-when-down yes', 'GET b')).toBe('$nil');
  expect(await say('SET b 1')).toBe('-CLUSTERDOWN The cluster is down and only accepts read commands');
  expect(await say('CONFIG SET cluster-require-full-coverage no', 'SET b 1')).toBe('+OK');
  expect(await say(`CLUSTER DELSLOTS ${B}`, 'GET b')).toBe('-CLUSTERDOWN Hash slot not served');
});

it('delivers a message once on every node, and a shard message once within its shard', async () => {
  const { cluster, say, address } = await setUp({ replicas: 1 });
  const [ownReplica, otherPrimary] = [await connect(cluster.nodes[3]), await connect(cluster.nodes[1])];
  expect(await otherPrimary('SSUBSCRIBE b')).toBe(`-MOVED ${B} ${address(0)}`);
  expect(await otherPrimary('SUNSUBSCRIBE b')).toBe('*["sunsubscribe" "b" :0]');
  await otherPrimary('SUBSCRIBE news');
  await ownReplica('SUBSCRIBE news', 'SSUBSCRIBE b');
  await say('PUBLISH news 1', 'SPUBLISH b 2');
  await cluster.sync();
  await cluster.moveSlot(B, 1);
  expect(await otherPrimary.next()).toBe('*["message" "news" "1"]');
  expect(await ownReplica.next()).toBe('*["message" "news" "1"]');
  expect(await ownReplica.next()).toBe('*["smessage" "b" "2"]');
  expect(await ownReplica.next()).toBe('*["sunsubscribe" "b" :0]');
});
