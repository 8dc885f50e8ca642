/** `resplica/node-test`: what `node --import` loads, and what a test imports. */
import * as nodeTest from 'node:test';
import { joinNodeTest } from './runners.ts';

await joinNodeTest(nodeTest);

export { redis } from './current.ts';
