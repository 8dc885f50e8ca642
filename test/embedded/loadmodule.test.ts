import { expect, onTestFinished, test, vi } from 'vitest';
import { testServer } from '../support/server.ts';

test('the library reports loadmodule of an unknown module, once, and of a built-in one not at all', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const server = await testServer({ config: { loadmodule: ['/opt/rejson.so', '/opt/graph.so'] } });
  await server.restart();
  expect(warn.mock.calls).toEqual([['resplica: config: loadmodule is not supported. /opt/graph.so is not loaded.']]);
});
