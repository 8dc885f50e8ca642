import { describe, expect, test } from 'vitest';
import { upstash } from './support.ts';

const BASE64 = { 'upstash-encoding': 'base64' };
const RESP2 = { 'upstash-response-format': 'resp2' };
const failure = (text) => ({ error: expect.stringContaining(text) });

describe('a command', () => {
  test('in the body is answered with its result, or with its error and status 400', async () => {
    const { post } = await upstash();
    expect(await post('/', ['SET', 'name', 'Zoë\n"😀"'])).toEqual([200, { result: 'OK' }]);
    expect(await post('/', ['MGET', 'name', 'none'])).toEqual([200, { result: ['Zoë\n"😀"', null] }]);
    expect(await post('/', ['KEYS', 'none'])).toEqual([200, { result: [] }]);
    expect(await post('/', ['INCR', 'name'])).toEqual([400, { error: 'ERR value is not an integer or out of range' }]);
    expect(await post('/', ['POST'])).toEqual([400, failure('unknown command')]);
  });

  test('keeps every digit of a number, both ways', async () => {
    const { request, post } = await upstash();
    const response = await request('/', { body: '["INCRBY", "n", 9007199254740993]' });
    expect(await response.text()).toBe('{"result":9007199254740993}');
    await post('/', '["RPUSH", "list", 1.0, 1e21, -0, true]');
    expect(await post('/lrange/list/0/-1')).toEqual([200, { result: ['1.0', '1e21', '-0', 'true'] }]);
  });

  test('in the path is followed by the body, and then by the query', async () => {
    const { server, request, post } = await upstash();
    server.clock.freeze();
    const bytes = Buffer.from([0, 255, 13, 10]);
    expect(await post('/set/a%2Fb%FF+100%?EX=60&NX', bytes)).toEqual([200, { result: 'OK' }]);
    const key = Buffer.from('a/b\xff+100%', 'latin1');
    expect([await server.callBuffer('GET', key), await server.call('TTL', key)]).toEqual([bytes, 60]);
    expect(await (await request('/echo/hi/', { method: 'GET' })).json()).toEqual({ result: 'hi' });
  });

  test('gives its strings in base64 when asked, but for a plain OK and errors', async () => {
    const { post } = await upstash();
    expect(await post('/set/k/%FF', '', BASE64)).toEqual([200, { result: 'OK' }]);
    expect(await post('/get/k', '', BASE64)).toEqual([200, { result: '/w==' }]);
    expect(await post('/get/k')).toEqual([200, { result: '\ufffd' }]);
    const script = 'return {1, {ok="OK"}, {{}, "a"}, {err="bad"}}';
    expect(await post('/', ['EVAL', script, 0], BASE64)).toEqual([200, { result: [1, 'T0s=', [[], 'YQ=='], 'YmFk'] }]);
    expect(await post('/incr/k', '', BASE64)).toEqual([400, failure('not an integer')]);
  });

  test('comes with a sync token that each write changes', async () => {
    const { request } = await upstash();
    const tokenAfter = async (path) => (await request(path)).headers.get('upstash-sync-token');
    const [first, read, second] = [
      await tokenAfter('/incr/n'),
      await tokenAfter('/get/n'),
      await tokenAfter('/incr/n'),
    ];
    expect([read === first, second === first]).toEqual([true, false]);
  });

  test('gives RESP2 when asked', async () => {
    const { request, post } = await upstash();
    const response = await request('/pipeline', { body: '[["SET","a","b"],["GET","a"]]', headers: RESP2 });
    expect(await response.text()).toBe('+OK\r\n$1\r\nb\r\n');
    expect(await post('/ping', '', { ...RESP2, ...BASE64 })).toEqual([400, failure('does not apply')]);
    expect(await post('/ping', '', { 'upstash-response-format': 'xml' })).toEqual([400, failure('json or resp2')]);
  });
});

describe('a pipeline', () => {
  test('has an outcome for each command, and goes on after an error', async () => {
    const { post } = await upstash();
    const commands = [['SET', 'a', 'x'], ['INCR', 'a'], ['NONE'], ['GET', 'a']];
    const outcomes = [{ result: 'OK' }, failure('not an integer'), failure('unknown'), { result: 'x' }];
    expect(await post('/pipeline', commands)).toEqual([200, outcomes]);
  });

  test.each(['SUBSCRIBE a', 'MONITOR', 'HELLO 3', 'CLIENT REPLY OFF', 'SYNC'])('refuses %s alone', async (command) => {
    const { post } = await upstash();
    const outcomes = [failure('is not allowed'), { result: 'PONG' }];
    expect(await post('/pipeline', [command.split(' '), ['PING']])).toEqual([200, outcomes]);
  });

  test('waits in the middle for a blocking command', async () => {
    const { server, post, clientCount } = await upstash();
    const waiting = post('/pipeline', [['PING'], ['BLPOP', 'jobs', 0], ['ECHO', 'after']]);
    await expect.poll(clientCount).toBe(1);
    await server.call('RPUSH', 'jobs', 'one');
    expect(await waiting).toEqual([200, [{ result: 'PONG' }, { result: ['jobs', 'one'] }, { result: 'after' }]]);
  });
});

describe('a transaction', () => {
  test('has an outcome for each command', async () => {
    const { post } = await upstash();
    const commands = [
      ['SET', 'a', 'x'],
      ['INCR', 'a'],
      ['MGET', 'a'],
    ];
    const outcomes = [{ result: 'OK' }, failure('not an integer'), { result: ['eA=='] }];
    expect(await post('/multi-exec', commands, BASE64)).toEqual([200, outcomes]);
  });

  test.each([
    ['GET', 'wrong number'],
    ['EXEC', 'not allowed in a transaction'],
    ['DISCARD', 'not allowed in a transaction'],
    ['RESET', 'not allowed in a transaction'],
    ['MONITOR', 'not allowed'],
  ])('with a bare %s is discarded whole, and says why', async (command, cause) => {
    const { server, post } = await upstash();
    expect(await post('/multi-exec', [['SET', 'a', 1], [command], ['SET', 'b', 2]])).toEqual([400, failure(cause)]);
    expect(server.getData()).toEqual({});
  });

  test('runs nothing if MULTI is refused', async () => {
    const { server, post } = await upstash();
    server.faults.fail({ command: 'MULTI', error: 'LOADING not now' });
    expect(await post('/multi-exec', [['SET', 'a', 1]])).toEqual([400, { error: 'LOADING not now' }]);
    expect(server.getData()).toEqual({});
  });
});

describe('requests on one connection', () => {
  test('do not share SELECT, MULTI or a wait', async () => {
    const { server, socket, text } = await upstash();
    const paths = ['/select/1', '/multi', '/blpop/jobs/0', '/set/a/1', '/rpush/jobs/one'];
    const connection = await socket();
    connection.write(paths.map((path) => text(path)).join(''));
    const results = () => connection.received.match(/(?<="result":).*?(?=})/g);
    await expect.poll(results).toEqual(['"OK"', '"OK"', '["jobs","one"]', '"OK"', '1']);
    expect(server.getData()).toEqual({ a: '1' });
  });
});

describe('the controls', () => {
  test('move the clock under a key and a wait, and report the commands', async () => {
    const { server, post, clientCount } = await upstash();
    server.clock.freeze();
    const event = server.waitFor('reply', 'set');
    await post('/set/a/1/EX/10');
    expect(await event).toMatchObject({ args: ['a', '1', 'EX', '10'], origin: 'network', reply: 'OK' });
    const waiting = post('/pipeline', [
      ['BLPOP', 'jobs', 20],
      ['GET', 'a'],
    ]);
    await expect.poll(clientCount).toBe(1);
    server.clock.advance(20_001);
    expect(await waiting).toEqual([200, [{ result: null }, { result: null }]]);
  });

  test('inject each kind of fault', async () => {
    const { server, post } = await upstash();
    const once = { command: 'INCR', times: 1 };
    server.faults.fail({ ...once, error: 'ERR max daily request limit exceeded' });
    expect(await post('/incr/n')).toEqual([400, failure('daily')]);
    const delay = server.faults.delay({ ...once, ms: 5 });
    expect([await post('/incr/n'), delay.hits]).toEqual([[200, { result: 1 }], 1]);
    server.faults.disconnect(once);
    await expect(post('/pipeline', [['PING'], ['INCR', 'n']])).rejects.toThrow('fetch failed');
    server.faults.dropReply(once);
    await expect(post('/incr/n')).rejects.toThrow('fetch failed');
    expect(server.getData()).toEqual({ n: '2' });
  });
});

describe('ACL', () => {
  test('takes the token for the default user, with its rules', async () => {
    const { server, post } = await upstash({ config: { requirepass: 'secret' } });
    expect(await post('/ping')).toEqual([200, { result: 'PONG' }]);
    await server.call('ACL', 'SETUSER', 'default', '-flushall', 'resetchannels');
    expect(await post('/flushall')).toEqual([400, failure('NOPERM')]);
    expect(await post('/subscribe/news')).toEqual([400, failure('NOPERM')]);
    await server.call('ACL', 'SETUSER', 'default', 'off');
    expect(await post('/ping')).toEqual([400, failure('NOAUTH')]);
  });
});

describe('server-sent events', () => {
  test('carry the messages of channels and patterns, until the subscriber leaves', async () => {
    const { server, socket, text, clientCount } = await upstash();
    const [channels, pattern] = [await socket(), await socket()];
    channels.write(text('/subscribe/a/b', '[]'));
    pattern.write(text('/psubscribe/*'));
    await expect.poll(() => channels.received).toContain('data: subscribe,a,1\n\ndata: subscribe,b,2\n\n');
    await expect.poll(() => pattern.received).toContain('text/event-stream');
    await server.call('PUBLISH', 'b', 'x,y');
    await expect.poll(() => channels.received).toContain('data: message,b,x,y\n\n');
    await expect.poll(() => pattern.received).toContain('data: pmessage,*,b,x,y\n\n');
    channels.destroy();
    pattern.end();
    await expect.poll(clientCount).toBe(0);
  });

  test('keep a message with line breaks one event', async () => {
    const { server, socket, text } = await upstash();
    const subscriber = await socket();
    subscriber.write(text('/subscribe/a'));
    await expect.poll(() => subscriber.received).toContain('subscribe,a,1');
    await server.call('PUBLISH', 'a', 'one\r\n\ndata: two\r three');
    const event = 'data: message,a,one\ndata:\ndata:data: two\ndata:  three\n\n';
    await expect.poll(() => subscriber.received).toContain(event);
  });

  test('show MONITOR', async () => {
    const { socket, text, post } = await upstash();
    const monitor = await socket();
    monitor.write(text('/monitor'));
    await expect.poll(() => monitor.received).toContain('data: "OK"\n\n');
    await post('/GET/k');
    await expect.poll(() => monitor.received).toMatch(/data: [\d.]+ \[0 127\.0\.0\.1:\d+\] "GET" "k"\n\n/);
  });
});
