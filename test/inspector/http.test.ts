import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, it } from 'vitest';
import { startServer } from '../../src/index.ts';
import { useProgram } from '../support/program.ts';
import { freePort } from '../support/redis-process.ts';
import { testServer } from '../support/server.ts';

const SET = JSON.stringify({ page: 'p', method: 'run', params: { db: 0, line: 'SET k v' } });

async function post(url, headers = {}, body = SET) {
  const [response] = await once(request(url, { method: 'POST', headers, agent: false }).end(body), 'response');
  return response.resume().statusCode;
}

describe('the served inspector', () => {
  it('is off unless it is asked for', async () => {
    expect((await testServer()).uiUrl).toBeUndefined();
  });

  it('refuses a wrong secret, another host and another origin', async () => {
    const server = await testServer({ ui: true });
    const api = `${server.uiUrl}api`;
    const { origin } = new URL(api);
    expect(server.uiUrl).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
    for (const path of ['/api', '//api', `/${'0'.repeat(32)}/api`]) expect(await post(origin + path)).toBe(403);
    for (const headers of [{ host: 'localhost.example' }, { origin: 'http://127.0.0.1' }, { origin: 'null' }])
      expect(await post(api, headers)).toBe(403);
    expect(await server.call('GET', 'k')).toBeNull();
    expect(await post(api, { origin })).toBe(200);
    expect(await server.call('GET', 'k')).toBe('v');
  });

  it('refuses a malformed request', async () => {
    const { uiUrl } = await testServer({ ui: true });
    for (const body of ['', '{', 'null', '{"page":1}']) expect(await post(`${uiUrl}api`, {}, body)).toBe(400);
  });

  it('outlasts a restart, and ends with the server', async () => {
    const server = await testServer({ ui: true });
    await server.restart();
    expect(await post(`${server.uiUrl}api`)).toBe(200);
    expect(await server.call('GET', 'k')).toBe('v');
    await server.close();
    await expect(post(`${server.uiUrl}api`)).rejects.toThrow('ECONNREFUSED');
  });

  it('names its port if that is taken', async () => {
    const { port } = await testServer();
    await expect(startServer({ ui: port })).rejects.toThrow(`The inspector cannot listen on port ${port}`);
  });
});

describe('--ui', () => {
  const resplica = useProgram();

  it('has the server print the URL', async () => {
    await resplica(['--ui', '--port', await freePort(), '--save', '']).prints('Inspector: http://127.0.0.1:');
  });

  it('has `run` print it apart from the output of its command', async () => {
    const { code, stdout, stderr } = await resplica(['run', '--ui', '--', process.execPath, '-p', '"ran"']).ended;
    expect({ code, stdout }).toEqual({ code: 0, stdout: 'ran\n' });
    expect(stderr).toContain('Inspector: http://127.0.0.1:');
  });

  it('takes nothing but a port', async () => {
    expect((await resplica(['--ui', 'yes']).ended).stderr).toContain("--ui takes a port, or nothing, not 'yes'");
  });
});

describe('an unreferenced server', () => {
  const program = useProgram('test/inspector/unreferenced-server.ts');

  it('lets the process exit with its HTTP ports open', async () => {
    expect(await program([]).ended).toMatchObject({ code: 0, stdout: '200\n' });
  });
});
