/** `resplica/jest`, and the other runners' entry points for `require`. The runner has started the server already. */
import type { ServerControls } from './embedded/api.ts';
import { currentFile } from './embedded/runners/current.ts';

/** This test file's server. */
export const redis: ServerControls = currentFile().redis;
