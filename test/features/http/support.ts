import { once } from 'node:events';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { testServer } from '../../support/server.ts';

/** A server that emulates Upstash, and ways to send it requests. */
export async function upstash(options = {}) {
  const server = await testServer({ emulate: 'upstash', ...options });
  const authorization = `Bearer ${server.httpToken}`;
  const request = (path, { headers = {}, ...init } = {}) =>
    fetch(server.httpUrl + path, { method: 'POST', ...init, headers: { authorization, ...headers } });
  return {
    server,
    request,
    /** Gives the status and the parsed response. An array is sent as JSON. */
    async post(path, body?, headers = {}) {
      const response = await request(path, { body: Array.isArray(body) ? JSON.stringify(body) : body, headers });
      return [response.status, await response.json()];
    },
    /** A request as it goes over the wire. */
    text: (path, body = '', length = `Content-Length: ${body.length}`) =>
      `POST ${path} HTTP/1.1\r\nHost: x\r\nAuthorization: ${authorization}\r\n${length}\r\n\r\n${body}`,
    socket: () => rawSocket(Number(new URL(server.httpUrl).port)),
    /** Apart from the one that asks. */
    clientCount: async () => (await server.call('CLIENT', 'LIST')).trim().split('\n').length - 1,
  };
}

/** A socket whose `received` is all that it has read. */
export async function rawSocket(port) {
  const socket = Object.assign(connect(port, '127.0.0.1'), { received: '' });
  onTestFinished(() => void socket.destroy());
  socket.on('error', () => socket.destroy());
  socket.on('data', (bytes) => {
    socket.received += bytes.toString('latin1');
  });
  await once(socket, 'connect');
  return socket;
}
