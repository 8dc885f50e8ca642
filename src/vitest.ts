/** `resplica/vitest`: the set-up file, and what a test imports. */
import * as vitest from 'vitest';
import type { ServerControls } from './embedded/api.ts';
import { joinVitest } from './runners.ts';

/** This test file's server. */
export const redis: ServerControls = await joinVitest(vitest);
