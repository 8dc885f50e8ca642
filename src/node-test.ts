/** `resplica/node-test`: what `node --import` loads, and what a test imports. */
import * as nodeTest from 'node:test';
import type { ServerControls } from './embedded/api.ts';
import { joinNodeTest } from './runners.ts';

/** This test file's server. A process that the test forks has only its variables. */
export const redis = (await joinNodeTest(nodeTest)) as ServerControls;
