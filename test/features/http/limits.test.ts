import { describe, expect, test } from 'vitest';
import { MAX_RESPONSE_BYTES } from '../../../src/features/http/batch.ts';
import { MAX_ARGUMENTS } from '../../../src/features/http/json-commands.ts';
import { upstash } from './support.ts';

const MB = 1024 * 1024;
const failure = (text) => ({ error: expect.stringContaining(text) });

describe('the token', () => {
  test('is needed by every request, whole', async () => {
    const { server, post } = await upstash({ config: { 'http-token': 'secret' } });
    for (const authorization of ['', 'Bearer', 'Bearer secre', 'Bearer secreT', 'Bearer secrets', 'Basic secret']) {
      for (const path of ['/set/a/1', '/subscribe/a', '/pipeline'])
        expect(await post(path, [['SET', 'a', 1]], { authorization })).toEqual([401, failure('WRONGPASS')]);
    }
    expect((await fetch(`${server.httpUrl}/set/a/1`)).status).toBe(401);
    expect(server.getData()).toEqual({});
  });

  test('may come in the query, where it is no argument', async () => {
    const { server } = await upstash({ config: { 'http-token': 'a+b/c=' } });
    expect(await (await fetch(`${server.httpUrl}/echo/hi?_token=a+b%2Fc=`)).json()).toEqual({ result: 'hi' });
    expect((await fetch(`${server.httpUrl}/echo/hi?_token=wrong`)).status).toBe(401);
  });

  test('is not given away by a seed, or by a message', async () => {
    const [one, other] = [await upstash({ seed: 1 }), await upstash({ seed: 1 })];
    expect(one.server.httpToken).toMatch(/^[\da-f]{48}$/);
    expect(one.server.httpToken).not.toBe(other.server.httpToken);
    const error = await upstash({ config: { 'http-token': 'top$secret' } }).catch(({ message }) => message);
    expect(error).toContain('a token holds only');
    expect(error).not.toContain('top$secret');
  });
});

test('no response lets a web page read it', async () => {
  const { request } = await upstash();
  const headers = { origin: 'http://localhost:3000', 'access-control-request-method': 'POST' };
  for (const [method, status] of Object.entries({ OPTIONS: 405, DELETE: 405, GET: 200, HEAD: 200, PUT: 200 })) {
    const response = await request('/ping', { method, headers });
    expect(response.status).toBe(status);
    expect([...response.headers.keys()].join()).not.toContain('access-control');
  }
});

describe('a malformed request', () => {
  test.each([
    ['/', '', "expected '[' at byte 0"],
    ['/', '[]', 'empty command'],
    ['/', '["SET","a",null]', 'null args'],
    ['/', '["SET","a",{}]', 'expected a string, a number or a boolean at byte 11'],
    ['/', '["SET","a",01]', 'expected a string, a number'],
    ['/', '["SET","a","\\x"]', 'valid escapes'],
    ['/', '["SET","a","b\\"]', 'a string that ends'],
    ['/', '["SET","a","b"]]', 'expected the end'],
    ['/', Buffer.from('\ufeff["PING"]', 'utf16le'), 'UTF-8'],
    ['/pipeline', '[]', 'empty pipeline'],
    ['/pipeline', '[["SET","a","b"],"PING"]', "expected '['"],
    ['/multi-exec', '[["SET","a","b"]', "expected ',' or ']'"],
  ])('to %s, %s, runs nothing', async (path, body, cause) => {
    const { server, post } = await upstash();
    expect(await post(path, body)).toEqual([400, failure(cause)]);
    expect(server.getData()).toEqual({});
  });

  test('is not one that an editor saved with a BOM and CRLF', async () => {
    const { post } = await upstash();
    expect(await post('/', '\ufeff[\r\n\t"ECHO",\r\n\t1\r\n]\r\n')).toEqual([200, { result: '1' }]);
  });

  test('that is not HTTP is refused', async () => {
    const connection = await (await upstash()).socket();
    connection.write('*1\r\n$4\r\nPING\r\n');
    await expect.poll(() => connection.received).toContain('400 Bad Request');
  });
});

describe('a huge request', () => {
  test('is refused by its stated length, before its body is sent', async () => {
    const { socket, text } = await upstash();
    const connection = await socket();
    connection.write(text('/set/a', '', `Content-Length: ${10 * MB + 1}`));
    await expect.poll(() => connection.received).toMatch(/413 .*max request size exceeded/s);
  });

  test('in chunks is refused at the limit, and the connection goes on', async () => {
    const { server, socket, text } = await upstash({ config: { 'http-max-request-size': '1kb' } });
    const chunked = (key, count) =>
      text(`/set/${key}`, `${'2\r\nab\r\n'.repeat(count)}0\r\n\r\n`, 'Transfer-Encoding: chunked');
    const connection = await socket();
    connection.write(chunked('over', 513) + chunked('at', 512) + chunked('under', 5));
    await expect.poll(() => connection.received.match(/(?<=HTTP\/1.1 )\d+/g)).toEqual(['413', '200', '200']);
    expect(server.getData()).toEqual({ at: 'ab'.repeat(512), under: 'ababababab' });
  });

  test('is refused for too many arguments', async () => {
    const { post } = await upstash();
    expect(await post('/', `["MGET"${',1'.repeat(MAX_ARGUMENTS)}]`)).toEqual([400, failure('at most 1000000')]);
  });
});

test('a pipeline stops once its response is too large', async () => {
  const { server, post } = await upstash();
  await server.call('SETRANGE', 'big', MAX_RESPONSE_BYTES / 8, 'x');
  const commands = [...Array(1000).fill(['GET', 'big']), ['SET', 'last', 1]];
  expect(await post('/pipeline', commands)).toEqual([400, failure('max response size exceeded')]);
  expect(await server.call('EXISTS', 'last')).toBe(0);
});

describe('an abandoned request', () => {
  test('runs nothing if its body was cut short', async () => {
    const { server, socket, text } = await upstash();
    const connection = await socket();
    connection.end(text('/set/a', 'half', 'Content-Length: 8'));
    await expect.poll(() => connection.destroyed).toBe(true);
    expect(server.getData()).toEqual({});
  });

  test('stops waiting and takes no element, even from behind another', async () => {
    const { server, socket, text, clientCount } = await upstash();
    const connection = await socket();
    connection.write(text('/blpop/jobs/0').repeat(3));
    await expect.poll(clientCount).toBe(3);
    connection.destroy();
    await expect.poll(clientCount).toBe(0);
    await server.call('RPUSH', 'jobs', 'one');
    expect(server.getData()).toEqual({ jobs: ['one'] });
  });
});

describe('a subscriber that does not read', () => {
  async function stalled(limit) {
    const setUp = await upstash({ config: { 'client-output-buffer-limit': `pubsub ${limit} 0 0` } });
    const subscriber = await setUp.socket();
    subscriber.write(setUp.text('/subscribe/news'));
    await expect.poll(() => subscriber.received).toContain('subscribe,news,1');
    subscriber.pause();
    return { subscriber, server: setUp.server };
  }

  test('is closed at the limit for subscribers', async () => {
    const { server } = await stalled('1mb');
    let published = 0;
    while (published < 200 && (await server.call('PUBLISH', 'news', 'x'.repeat(MB / 4))) === 1) published++;
    expect(await server.call('INFO', 'stats')).toContain('client_output_buffer_limit_disconnections:1');
  });

  test('gets every message in order if it resumes below the limit', async () => {
    const { server, subscriber } = await stalled('32mb');
    const numbers = Array.from({ length: 40 }, (_, i) => String(i));
    for (const number of numbers) await server.call('PUBLISH', 'news', `${number}${'x'.repeat(MB / 4)}`);
    subscriber.resume();
    await expect.poll(() => subscriber.received.match(/(?<=message,news,)\d+/g), { timeout: 10_000 }).toEqual(numbers);
  });
});
