import { testServer } from '../../support/server.ts';

/** A server, and a way to send it commands whose words have a space between. */
export async function seriesServer(options?) {
  const server = await testServer(options);
  const run = async (...commands) => {
    let reply;
    for (const command of commands) reply = await server.call(...command.split(' '));
    return reply;
  };
  /** The rows of a reply, as `timestamp:value`. */
  const rows = async (...commands) => (await run(...commands)).map((row) => row.join(':')).join(' ');
  return { server, run, rows };
}
