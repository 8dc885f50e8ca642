/** `resplica/jest`, and all that the other runners' entry points export. */
import type { ServerControls } from './embedded/api.ts';
import { currentServer } from './embedded/runners/current.ts';

/** This test file's server. */
export const redis: ServerControls = currentServer();
