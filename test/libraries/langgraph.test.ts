import { Annotation, Command, END, interrupt, START, StateGraph } from '@langchain/langgraph';
import { RedisSaver } from '@langchain/langgraph-checkpoint-redis';
import { expect, onTestFinished, test, vi } from 'vitest';
import { testServer } from '../support/server.ts';

const State = Annotation.Root({ steps: Annotation({ reducer: (a, b) => [...a, ...b], default: () => [] }) });
const THREAD = { configurable: { thread_id: 'order-1' } };

async function startApp({ url }) {
  const checkpointer = await RedisSaver.fromUrl(url);
  onTestFinished(() => checkpointer.end());
  const graph = new StateGraph(State)
    .addNode('draft', () => ({ steps: ['drafted'] }))
    .addNode('review', () => ({ steps: [interrupt('approve?')] }))
    .addEdge(START, 'draft')
    .addEdge('draft', 'review')
    .addEdge('review', END)
    .compile({ checkpointer });
  return { checkpointer, graph };
}

async function stepsOf(checkpoints) {
  const steps = [];
  for await (const { metadata } of checkpoints) steps.push(metadata.step);
  return steps.sort();
}

test('a run that one process interrupted is resumed by another', async () => {
  const server = await testServer({ emulate: 'redis-stack' });
  await (await startApp(server)).graph.invoke({ steps: [] }, THREAD);
  const { graph, checkpointer } = await startApp(server);
  expect((await graph.getState(THREAD)).next).toEqual(['review']);
  expect(await graph.invoke(new Command({ resume: 'approved' }), THREAD)).toEqual({ steps: ['drafted', 'approved'] });
  expect(await stepsOf(checkpointer.list(THREAD, { filter: { source: 'loop' } }))).toEqual([0, 1, 2]);
  await checkpointer.deleteThread('order-1');
  expect(await checkpointer.getTuple(THREAD)).toBeUndefined();
});

test('when its index goes missing, the checkpointer falls back on the keys', async () => {
  const server = await testServer({ emulate: 'redis-stack' });
  const { graph, checkpointer } = await startApp(server);
  await graph.invoke({ steps: [] }, THREAD);
  // It creates its indexes before each search, so only a user who may not do that keeps one missing.
  await server.call('FT.DROPINDEX', 'checkpoints');
  await server.call('ACL', 'SETUSER', 'default', '-ft.create');
  const complaints = vi.spyOn(console, 'error').mockImplementation(() => undefined);
  onTestFinished(() => complaints.mockRestore());
  expect(await stepsOf(checkpointer.list(THREAD, { filter: { source: 'input' } }))).toEqual([-1]);
});
