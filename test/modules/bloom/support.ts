import { testServer } from '../../support/server.ts';

/** A server, with `run` for a command given as words between spaces, and any further words. */
export async function commandLine(options?) {
  const server = await testServer(options);
  return { server, run: (line, ...rest) => server.call(...line.split(' '), ...rest) };
}

export const numbered = (count, prefix = 'item:') => Array.from({ length: count }, (_, i) => prefix + i);
