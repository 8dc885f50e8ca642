import { once } from 'node:events';
import { connect } from 'node:net';
import { encodeRequest } from '../test/support/resp.ts';

const BATCH = 500;

export const keyName = (i) => `key:${String(i).padStart(12, '0')}`;
export const stringKey = (i) => ['SET', keyName(i), 'x'.repeat(32)];

/** Sends `commandAt(0)` to `commandAt(count - 1)`, a batch at a time, and fails at the first unwanted reply. */
export async function fill({ port }, count, commandAt, unwanted = /^-.*/m) {
  const socket = connect({ port, host: '127.0.0.1', noDelay: true }).setEncoding('latin1');
  for (let from = 0; from < count; from += BATCH) {
    let text = '';
    for (let i = from; i < Math.min(from + BATCH, count); i++) text += encodeRequest(commandAt(i));
    socket.write(`${text}PING\r\n`, 'latin1');
    let replies = '';
    while (!replies.endsWith('+PONG\r\n')) replies += (await once(socket, 'data'))[0];
    const error = unwanted.exec(replies);
    if (error) throw new Error(error[0]);
  }
  socket.destroy();
}
