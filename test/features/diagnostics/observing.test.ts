import { expect, test } from 'vitest';
import { LatencyEvents } from '../../../src/engine/ports/latency-events.ts';
import { observedServer, START } from '../../support/observed-server.ts';
import { rawClient, testServer } from '../../support/server.ts';

async function monitored() {
  const server = await testServer();
  const [monitor, client] = [await rawClient(server), await rawClient(server)];
  expect(await monitor.call('MONITOR')).toBe('+OK\r\n');
  /** The lines so far, without their time and port. */
  const seen = async () => {
    await client.call('ECHO', 'end');
    const lines = [];
    do lines.push((await monitor.read()).replace(/^\+\d+\.\d{6} |127\.0\.0\.1:\d+|\r\n/g, ''));
    while (!lines.at(-1).includes('"end"'));
    return lines.slice(0, -1);
  };
  return { server, monitor, client, seen };
}

test('a monitor sees a script before its commands, EXEC after its queue, and nothing of administration', async () => {
  const { client, seen } = await monitored();
  await client.call('EVAL', "redis.call('set','k','\\r\\n\\255')", '0');
  for (const words of [['CONFIG', 'GET', 'port'], ['MULTI'], ['GET', 'k'], ['EXEC']]) await client.call(...words);
  expect(await seen()).toEqual([
    String.raw`[0 ] "EVAL" "redis.call('set','k','\\r\\n\\255')" "0"`,
    String.raw`[0 lua] "set" "k" "\r\n\xff"`,
    '[0 ] "MULTI"',
    '[0 ] "GET" "k"',
    '[0 ] "EXEC"',
  ]);
});

test('a monitor sees every byte of a long word, and an empty one', async () => {
  const { server, seen } = await monitored();
  await server.call('SET', '', Buffer.from('a\0"\n\xff'.repeat(3000), 'latin1'));
  expect(await seen()).toEqual([`[0 embedded:0] "SET" "" "${String.raw`a\x00\"\n\xff`.repeat(3000)}"`]);
});

test('a blocking command shows once, when it is sent', async () => {
  const { server, monitor, client, seen } = await monitored();
  (await rawClient(server)).send('BLPOP', 'list', '0');
  expect(await monitor.read()).toContain('"BLPOP"');
  await client.call('LPUSH', 'list', 'a');
  expect(await seen()).toEqual(['[0 ] "LPUSH" "list" "a"']);
});

test('a monitor is flagged, and kept off the data until RESET', async () => {
  const { monitor, client } = await monitored();
  expect(await client.call('CLIENT', 'LIST')).toContain('flags=O ');
  expect(await monitor.call('GET', 'k')).toBe("-ERR Replica can't interact with the keyspace\r\n");
  expect(await monitor.call('RESET')).toBe('+RESET\r\n');
  expect(await monitor.call('GET', 'k')).toBe('$-1\r\n');
});

test.each([
  'AUTH hunter2',
  'AUTH user hunter2 hunter2',
  'HELLO 2 AUTH user hunter2',
  'HELLO 9 SETNAME name auth user hunter2',
  'MIGRATE localhost 0 missing 0 10 AUTH hunter2',
  'MIGRATE localhost 0 missing 0 10 COPY AUTH2 user hunter2',
  'CONFIG SET hz 10 MasterAuth hunter2',
  'CONFIG SET no-such-option requirepass hunter2 1',
])('%s shows its password neither to a monitor nor in the slow log', async (line) => {
  const { client, seen } = await monitored();
  await client.call('CONFIG', 'SET', 'slowlog-log-slower-than', '0');
  await client.call(...line.split(' '));
  const log = await client.call('SLOWLOG', 'GET');
  expect(log).toContain('(redacted)');
  expect(log + (await seen())).not.toContain('hunter2');
});

test('the slow log keeps the newest entries, cut down, under the name of the client', async () => {
  const { run } = await observedServer({
    'slowlog-log-slower-than': 0,
    'slowlog-max-len': 2,
    'slowlog-entry-max-argc': 3,
    'slowlog-entry-max-string-len': 4,
  });
  for (const line of ['CLIENT SETNAME me', 'ECHO abcdef', 'SADD set a b']) await run(line);
  const entry = (id, words) => [id, START / 1000, expect.any(Number), words, expect.any(String), 'me'];
  expect(await run('SLOWLOG GET -1')).toEqual([
    entry(2, ['SADD', 'set', '... (2 more arguments)']),
    entry(1, ['ECHO', 'abcd... (2 more bytes)']),
  ]);
  expect(await run('INFO commandstats')).toMatch(/cmdstat_echo:.*slowlog_count=1,/);
});

test('the latency monitor keeps the worst spike of each second', async () => {
  const { engine, run, advance } = await observedServer({ 'latency-monitor-threshold': 60_000 });
  const report = (milliseconds) => engine.service(LatencyEvents).report('work', milliseconds);
  for (const milliseconds of [70_000, 90_000, 80_000]) report(milliseconds);
  advance(1000);
  for (const milliseconds of [60_000, 59_999]) report(milliseconds);
  const second = START / 1000;
  expect(await run('LATENCY HISTORY work')).toEqual([
    [second, 90_000],
    [second + 1, 60_000],
  ]);
  expect(await run('LATENCY LATEST')).toEqual([['work', second + 1, 60_000, 90_000]]);
  expect((await run('LATENCY GRAPH work')).split('\n').slice(2)).toEqual([
    '# ',
    '| ',
    '| ',
    '|_',
    '  ',
    '10',
    'ss',
    '',
  ]);
  expect(await run('LATENCY DOCTOR')).toContain('work: 2 latency spikes, 75000 ms on average');
  expect(await run('LATENCY RESET work other')).toBe(1);
});

test('a slow command is a latency event, and every command has a histogram until the statistics are reset', async () => {
  const { run } = await observedServer({ 'latency-monitor-threshold': 5, 'enable-debug-command': 'yes' });
  await run('DEBUG SLEEP 0.006');
  expect(await run('LATENCY HISTORY command')).toHaveLength(1);
  const [name, [, calls, , [bound, count]]] = await run('LATENCY HISTOGRAM DEBUG get');
  expect([name, calls, count]).toEqual(['debug', 1, 1]);
  expect(bound).toBeGreaterThan(6000);
  expect(await run('INFO latencystats')).toMatch(/latency_percentiles_usec_debug:p50=\d{4,}\.\d{3},p99=.*,p99\.9=/);
  await run('CONFIG RESETSTAT');
  expect(await run('LATENCY HISTOGRAM debug')).toEqual([]);
});
