// The package as a TypeScript project sees it. This file is compiled as an ES module, and a copy as CommonJS.
import { strictEqual } from 'node:assert';
import { once } from 'node:events';
import { connect } from 'node:net';
import { type Directives, type EmbeddedServer, type Fault, type ServerOptions, startServer } from 'resplica';

async function main(options: ServerOptions): Promise<void> {
  const redis: EmbeddedServer = await startServer(options);
  const fault: Fault = redis.faults.delay({ command: 'GET', ms: 1 });
  await redis.call('SET', 'k', 'v');
  const [reply] = await once(connect(redis.port, redis.host).end('GET k\r\n'), 'data');
  strictEqual(String(reply), '$1\r\nv\r\n');
  strictEqual(fault.hits, 1);
  await redis.close();
  console.log('served');
}

// @ts-expect-error The declarations are not `any`.
export const misspelt: ServerOptions = { sead: 7 };

// @ts-expect-error Nor is a directive's name free text.
export const misspeltDirective: ServerOptions = { config: { maxmemroy: '10mb' } };

const computed: Directives = Object.fromEntries([['hz', 20]]);
export const open: ServerOptions[] = [{ config: computed }, { config: { user: ['a on'], 'slave-read-only': false } }];

void main({ seed: 7, thread: true, data: { list: ['a'] }, config: { maxmemory: '10mb' } });

/** Only compiled: under no runner, these entry points have no server. */
export type Runners = [
  typeof import('resplica/jest').redis.clock,
  typeof import('resplica/vitest').redis.clock,
  typeof import('resplica/node-test').redis.clock,
];
