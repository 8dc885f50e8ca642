// Runs in the browser as well as in Node.
import { Slice } from '../../src/util/bytes/slice.ts';

/** Sends the commands as a client with no socket, and gives each reply in RESP. All are byte strings. */
async function exchange({ engine }, commands) {
  let request;
  let answer;
  const client = engine.connect('network', {
    address: '127.0.0.1:50000',
    localAddress: '127.0.0.1:6379',
    pendingInput: 0,
    pendingOutput: 0,
    nextRequest() {
      const taken = request;
      request = undefined;
      return taken;
    },
    flush(reply) {
      const text = reply.take().toString('latin1');
      if (text !== '') answer(text);
    },
    close() {},
  });
  const replies = [];
  for (const words of commands) {
    request = words.map((word) => Slice.of(Buffer.from(word, 'latin1')));
    const reply = new Promise((resolve) => {
      answer = resolve;
    });
    engine.serve(client);
    replies.push(await reply);
  }
  return replies;
}

/** The same on a fresh server whose time and chance repeat, if `options` say so. */
export async function replay(startServer, commands, options?) {
  const server = await startServer(options);
  if (options?.now !== undefined) {
    server.clock.freeze();
    server.clock.set(options.now);
  }
  const replies = await exchange(server, commands);
  await server.close();
  return replies;
}
