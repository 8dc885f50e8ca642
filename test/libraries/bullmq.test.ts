import { once } from 'node:events';
import { FlowProducer, Queue, QueueEvents, UnrecoverableError, Worker } from 'bullmq';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually, together } from '../support/clients.ts';
import { testServer } from '../support/server.ts';

describe.each([2, 3])('BullMQ in RESP%i', (protocol) => {
  async function setUp() {
    const server = await testServer();
    const connection = { host: server.host, port: server.port, protocol, connectTimeout: 60_000 };
    const errors = [];
    onTestFinished(() => expect(errors).toEqual([]));
    const open = async (part) => {
      part.on('error', (error) => errors.push(error));
      onTestFinished(() => part.close());
      await part.waitUntilReady();
      return part;
    };
    const queue = await open(new Queue('mail', { connection }));
    return {
      server,
      queue,
      work: (handle, options = {}) => open(new Worker('mail', handle, { connection, ...options })),
      listen: () => open(new QueueEvents('mail', { connection, lastEventId: '0' })),
      flows: () => open(new FlowProducer({ connection })),
      reach: (state, count) => eventually(async () => expect(await queue.getJobCountByTypes(state)).toBe(count)),
    };
  }

  test('competing workers run each job once, with its data intact', async () => {
    const { queue, work, reach } = await setUp();
    const seen = [];
    await together(3, () => work(async ({ data }) => void seen.push(data), { concurrency: 5 }));
    const data = Array.from({ length: 100 }, (_, n) => ({ n, text: 'żółć 🎉', nested: [null, 1.5, {}] }));
    await queue.addBulk(data.map((each) => ({ name: 'send', data: each })));
    await reach('completed', 100);
    expect(seen.toSorted((a, b) => a.n - b.n)).toEqual(data);
  });

  test('a delayed job waits for its time, or until it is promoted', async () => {
    const { queue, work, reach } = await setUp();
    const later = await queue.add('later', {}, { delay: 3_600_000 });
    const soon = await queue.add('soon', {}, { delay: 80 });
    await work(async () => Date.now());
    await reach('completed', 1);
    expect((await queue.getJob(soon.id)).returnvalue).toBeGreaterThanOrEqual(soon.timestamp + 80);
    expect(await later.getState()).toBe('delayed');
    await later.promote();
    await reach('completed', 2);
  });

  test('a failing job is retried with backoff until it succeeds or runs out of attempts', async () => {
    const { queue, work, reach } = await setUp();
    const options = { attempts: 3, backoff: { type: 'exponential', delay: 10 } };
    const added = await queue.addBulk(
      ['flaky', 'broken', 'hopeless'].map((name) => ({ name, data: {}, opts: options })),
    );
    await work(async ({ name, attemptsMade }) => {
      if (name === 'hopeless') throw new UnrecoverableError('no such address');
      if (name === 'broken' || attemptsMade < 2) throw new Error('timed out');
      return 'sent';
    });
    await reach('failed', 2);
    await reach('completed', 1);
    expect(await Promise.all(added.map(({ id }) => queue.getJob(id)))).toMatchObject([
      { attemptsMade: 3, returnvalue: 'sent' },
      { attemptsMade: 3, failedReason: 'timed out' },
      { attemptsMade: 1, failedReason: 'no such address' },
    ]);
  });

  test('jobs run by priority, and in order of arrival within one', async () => {
    const { queue, work, reach } = await setUp();
    for (const [name, priority] of Object.entries({ e: 2_000_000, b: 5, a: 1, c: 5, d: 70 })) {
      await queue.add(name, {}, { priority });
    }
    let order = '';
    await work(async ({ name }) => {
      order += name;
    });
    await reach('completed', 5);
    expect(order).toBe('abcde');
  });

  test('a parent in a flow runs after its children, with their results', async () => {
    const { queue, work, flows, reach } = await setUp();
    const node = (value, ...children) => ({ name: 'sum', queueName: 'mail', data: { value }, children });
    const { job } = await (await flows()).add(node(1, node(20, node(300), node(4000)), node(50_000)));
    expect(await job.getState()).toBe('waiting-children');
    await work(async (each) => Object.values(await each.getChildrenValues()).reduce((a, b) => a + b, each.data.value));
    await reach('completed', 5);
    expect((await queue.getJob(job.id)).returnvalue).toBe(54_321);
  });

  test('a listener hears each step in the life of a job', async () => {
    const { queue, work, listen } = await setUp();
    const events = await listen();
    const heard = [];
    for (const name of ['added', 'waiting', 'active', 'progress', 'completed']) events.on(name, () => heard.push(name));
    const completed = once(events, 'completed');
    const { id } = await queue.add('send', {});
    await work(async (job) => {
      await job.updateProgress(50);
      await job.log('half way');
      return { ok: true };
    });
    expect((await completed)[0]).toMatchObject({ jobId: id, returnvalue: { ok: true } });
    expect(heard).toEqual(['added', 'waiting', 'active', 'progress', 'completed']);
    expect(await queue.getJobLogs(id)).toEqual({ logs: ['half way'], count: 1 });
  });

  test('the job of a worker that died is found stalled, and another finishes it', async () => {
    const { server, queue, work, reach } = await setUp();
    const { id } = await queue.add('send', {});
    const dying = await work(null, { lockDuration: 600_000 });
    expect((await dying.getNextJob('token')).id).toBe(id);
    await dying.close();
    server.clock.advance(600_001);
    await work(async () => 'rescued', { stalledInterval: 20 });
    await reach('completed', 1);
    expect(await queue.getJob(id)).toMatchObject({ returnvalue: 'rescued', stalledCounter: 1 });
  });

  test('a scheduler repeats a job up to its limit', async () => {
    const { queue, work, reach } = await setUp();
    await queue.upsertJobScheduler('digest', { every: 30, limit: 3 }, { data: { to: 'all' } });
    await work(async ({ data }) => data.to);
    await reach('completed', 3);
    expect((await queue.getCompleted()).map(({ returnvalue }) => returnvalue)).toEqual(['all', 'all', 'all']);
  });

  test('a queue drops duplicates, pauses, lists its workers, and is removed without a trace', async () => {
    const { server, queue, work, reach } = await setUp();
    await queue.pause();
    await together(5, () => queue.add('send', {}, { deduplication: { id: 'welcome' } }));
    const worker = await work(async () => 'sent');
    await eventually(async () => expect(await queue.getWorkersCount()).toBe(1));
    expect(await queue.count()).toBe(1);
    await queue.resume();
    await reach('completed', 1);
    await worker.close();
    await queue.obliterate();
    expect(await server.call('KEYS', '*')).toEqual([]);
  });
});
