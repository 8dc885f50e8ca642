import type { ServerControls } from './api.ts';

/** The environment variables by which an application finds its server, under a test runner or `resplica run`. */
export function variablesOf(server: ServerControls): Record<string, string> {
  const { url, host, port } = server;
  return { REDIS_URL: url, REDIS_HOST: host, REDIS_PORT: String(port), ...restVariablesOf(server) };
}

/** Those that `@upstash/redis` reads, under Upstash's names and Vercel's. There are none without `emulate upstash`. */
export function restVariablesOf({ httpUrl, httpToken }: ServerControls): Record<string, string> {
  if (httpUrl === undefined || httpToken === undefined) return {};
  return {
    UPSTASH_REDIS_REST_URL: httpUrl,
    UPSTASH_REDIS_REST_TOKEN: httpToken,
    KV_REST_API_URL: httpUrl,
    KV_REST_API_TOKEN: httpToken,
  };
}
