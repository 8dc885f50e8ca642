import { expect, onTestFinished, vi } from 'vitest';
import { Config } from '../../../src/config/config.ts';
import { EmbeddedClient } from '../../../src/embedded/client.ts';
import { Replication } from '../../../src/features/replication/replication.ts';
import { Server } from '../../../src/server.ts';

export const PATIENTLY = { timeout: 10_000, interval: 5 };

/** A server with its replication in reach, closed when the test ends. */
export async function node(config = {}, commandLine = undefined) {
  const server = new Server(new Config({ port: 0, ...config }, commandLine));
  const { engine } = server;
  const log = [];
  engine.log.sink = (_level, message) => log.push(message);
  await server.start();
  onTestFinished(() => server.stop());
  const client = new EmbeddedClient(engine);
  const call = (...words) => client.call(words, 'text');
  const info = async (field) => new RegExp(`^${field}:(.*)\r$`, 'm').exec(await call('INFO'))?.[1];
  return { server, engine, log, call, info, port: engine.settings.port, replication: engine.service(Replication) };
}

export async function replicaOf(primary, config = {}) {
  const replica = await node({ replicaof: `127.0.0.1 ${primary.port}`, ...config });
  await inSync(primary, replica);
  return replica;
}

export async function pair(primaryConfig = {}, replicaConfig = {}) {
  const primary = await node(primaryConfig);
  return [primary, await replicaOf(primary, replicaConfig)];
}

export function inSync(primary, ...replicas) {
  const goal = primary.replication.history;
  const holdsAll = ({ isLinkUp, history }) => isLinkUp && history.id === goal.id && history.offset === goal.offset;
  return eventually(() => replicas.every(({ replication }) => holdsAll(replication)));
}

export function eventually(condition) {
  return vi.waitFor(async () => expect(await condition()).toBe(true), PATIENTLY);
}

/** Full syncs, partial ones, and partial ones refused. */
export async function syncCounts({ info }) {
  return [await info('sync_full'), await info('sync_partial_ok'), await info('sync_partial_err')].map(Number);
}
