import type { ServerControls } from './api.ts';

/** The environment variables by which an application finds its server, under a test runner or `resplica run`. */
export function variablesOf({ url, host, port }: ServerControls): Record<string, string> {
  return { REDIS_URL: url, REDIS_HOST: host, REDIS_PORT: String(port) };
}
