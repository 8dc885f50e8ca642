import { onTestFinished } from 'vitest';
import { Backend } from '../../src/inspector/backend/backend.ts';
import { testServer } from '../support/server.ts';

/** A server, and one page's way to its backend. */
export async function inspected(options?) {
  const server = await testServer(options);
  const backend = new Backend(() => server.engine);
  onTestFinished(() => backend.close());
  const ask = async (method, params = {}, page = 'one') => {
    const response = JSON.parse(JSON.stringify(await backend.handle({ page, method, params: { db: 0, ...params } })));
    if ('error' in response) throw new Error(response.error);
    return response.result;
  };
  const value = (key, more = {}) => ask('value', { key, cursor: '', unfolded: [], ...more });
  const tree = async (query = {}) => {
    for (let isFresh = true; ; isFresh = false) {
      const { levels, progress } = await ask('tree', { filter: '', type: '', open: [['', 200]], ...query, isFresh });
      if (progress === 1) return levels;
    }
  };
  return { server, ask, value, tree };
}

export const namesIn = ({ rows }) => rows.map((row) => row.prefix ?? row.key);
