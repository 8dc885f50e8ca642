/** `resplica/vitest`: the set-up file, and what a test imports. */
import * as vitest from 'vitest';
import { joinVitest } from './runners.ts';

await joinVitest(vitest);

export { redis } from './current.ts';
