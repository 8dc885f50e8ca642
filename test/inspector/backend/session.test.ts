import { describe, expect, it } from 'vitest';
import { rawClient } from '../../support/server.ts';
import { stock } from '../shop.ts';
import { inspected, namesIn } from '../support.ts';

describe('looking', () => {
  it('leaves no idle time, statistic, event, client or change', async () => {
    const { server, ask, value, tree } = await inspected({ config: { 'enable-debug-command': 'yes' } });
    await stock(server);
    const keys = await server.call('KEYS', '*');
    const digest = await server.call('DEBUG', 'DIGEST');
    server.clock.advance(60_000);
    await server.call('CONFIG', 'RESETSTAT');
    const events = [];
    server.on('command', (event) => events.push(event));
    server.engine.store.keyspaceEvent.on((_db, _key, event) => events.push(event));
    await ask('poll');
    await tree();
    for (const key of [...keys, 'missing']) await Promise.all([value(key), ask('inside', { key })]);
    expect(events).toEqual([]);
    expect(server.engine.clients.size).toBe(1);
    expect((await ask('poll')).counters).toMatchObject({ commands: 1, hits: 0, misses: 0 });
    for (const key of keys) expect(await server.call('OBJECT', 'IDLETIME', key), key).toBeGreaterThanOrEqual(59);
    expect(await server.call('DEBUG', 'DIGEST')).toBe(digest);
  });
});

describe('a login', () => {
  it('is needed under a password, and ends when the password changes', async () => {
    const { server, ask, value } = await inspected({ config: { requirepass: 'secret' }, data: { k: 'v' } });
    expect(await ask('poll')).toEqual({ needsLogin: true });
    for (const method of ['tree', 'value', 'inside', 'run', 'edit', 'commands'])
      await expect(ask(method, { key: 'k', line: 'GET k', filter: '', open: [] })).rejects.toThrow('NOAUTH');
    await expect(ask('logIn', { user: '', password: 'guess' })).rejects.toThrow('WRONGPASS');
    await ask('logIn', { user: '', password: 'secret' });
    expect((await ask('run', { line: 'GET k' })).text).toBe('"v"');
    expect(await ask('poll', {}, 'another page')).toEqual({ needsLogin: true });
    await server.call('CONFIG', 'SET', 'requirepass', 'other');
    await expect(value('k')).rejects.toThrow('NOAUTH');
  });

  it("holds the page to its user's rules", async () => {
    const config = { requirepass: 'secret', user: 'ann on >pw ~a* +@read +monitor' };
    const { server, ask, value, tree } = await inspected({ config, data: { a: '1', b: '2' } });
    await ask('logIn', { user: 'ann', password: 'pw' });
    expect(namesIn((await tree())[0])).toEqual(['a']);
    await expect(value('b')).rejects.toThrow('NOPERM');
    await expect(ask('inside', { key: 'b' })).rejects.toThrow('NOPERM');
    await expect(value('a', { db: 1 })).rejects.toThrow('cannot be selected');
    expect((await ask('edit', { commands: [['DEL', 'a']] })).text).toContain('NOPERM');
    expect(Object.keys(await ask('poll')).filter((name) => ['counters', 'controls'].includes(name))).toEqual([]);
    await server.call('GET', 'b');
    expect((await ask('poll')).traffic.commands).toMatchObject([{ words: ['GET', 'b'], reply: '' }]);
    await server.call('ACL', 'DELUSER', 'ann');
    await expect(value('a')).rejects.toThrow('NOAUTH');
  });
});

describe('the traffic', () => {
  it('has replies, nested and refused commands, and no password', async () => {
    const { server, ask } = await inspected();
    await ask('poll');
    await server.call('EVAL', "return redis.call('INCR', 'n')", 0);
    for (const name of ['AUTH', 'ATUH']) await expect(server.call(name, 'hunter2')).rejects.toThrow();
    const { commands } = (await ask('poll')).traffic;
    expect(commands).toMatchObject([
      { words: ['INCR', 'n'], reply: ':1\r\n', isNested: true },
      { reply: ':1\r\n', isNested: false },
      { words: ['AUTH', '(redacted)'] },
      { words: ['ATUH'], microseconds: null },
    ]);
    expect(JSON.stringify(commands)).not.toContain('hunter2');
  });

  it('stops being recorded for a page that does not collect it', async () => {
    const { server, ask } = await inspected();
    await ask('poll');
    await Promise.all(Array.from({ length: 1200 }, () => server.call('PING')));
    expect(server.engine.commandEnded.hasListeners).toBe(false);
    const { commands, skipped } = (await ask('poll')).traffic;
    expect([commands.length, skipped]).toEqual([500, 700]);
    await ask('leave');
    expect(server.engine.commandEnded.hasListeners).toBe(false);
  });

  it('is sampled more thinly for as long as it floods', async () => {
    const { server, ask } = await inspected();
    await ask('poll');
    const recorded = [];
    for (const count of [6000, 100, 100]) {
      await server.call('EVAL', `for i = 2, ${count} do redis.call('PING') end`, 0);
      recorded.push((await ask('poll')).traffic.commands.length);
    }
    expect(recorded).toEqual([500, 40, 100]);
  });

  it('goes on after a restart', async () => {
    const { server, ask } = await inspected();
    await ask('poll');
    await server.restart();
    await ask('poll');
    await server.call('PING');
    expect((await ask('poll')).traffic.commands).toMatchObject([{ words: ['PING'] }]);
  });
});

describe('the console', () => {
  it('can block while edits go on, and can hang up', async () => {
    const { ask } = await inspected();
    const popping = ask('run', { line: 'BLPOP q 0' });
    await ask('edit', { commands: [['RPUSH', 'q', 'x']] });
    expect((await popping).text).toBe('1) "q"\n2) "x"');
    const waiting = ask('run', { line: 'BLPOP q 0' });
    await ask('hangUp');
    expect(await waiting).toMatchObject({ isError: true });
  });

  it('collects published messages at the next poll', async () => {
    const { server, ask } = await inspected();
    await ask('run', { line: 'SUBSCRIBE news' });
    await (await rawClient(server)).call('PUBLISH', 'news', 'hello');
    expect((await ask('poll')).messages).toEqual(['1) "message"\n2) "news"\n3) "hello"']);
  });

  it('prints only the start of a huge reply', async () => {
    const { ask } = await inspected({ data: { k: 'x'.repeat(1e6) } });
    expect((await ask('run', { line: 'GET k' })).text).toMatch(/^"x{4000,4096}\.\.\.\n.*1,000,012 bytes\)$/);
  });

  it('is closed when too many other pages have opened', async () => {
    const { server, ask } = await inspected();
    await ask('run', { line: 'PING' });
    expect(server.engine.clients.size).toBe(1);
    for (let page = 0; page < 16; page++) await ask('poll', {}, `page ${page}`);
    expect(server.engine.clients.size).toBe(0);
  });
});
