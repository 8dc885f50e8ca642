import { once } from 'node:events';
import { connect } from 'node:net';
import { encodeRequest, parseFrame } from './resp.ts';

/** A client that hides nothing: it takes byte strings, and gives back each reply's RESP text. */
export class RawClient {
  frames = [];
  isClosed = false;
  #input = '';
  #waiting = [];

  static async connect(port) {
    const socket = connect({ port, host: '127.0.0.1', noDelay: true });
    await once(socket, 'connect');
    return new RawClient(socket);
  }

  constructor(socket) {
    this.socket = socket;
    socket.setEncoding('latin1');
    socket.on('data', (text) => this.#receive(text));
    // A reset is one more way to be closed, which the next event reports.
    socket.on('error', () => socket.destroy());
    this.closed = new Promise((resolve) => {
      socket.on('close', () => {
        this.isClosed = true;
        for (const { reject } of this.#waiting.splice(0)) reject(new Error('the server closed the connection'));
        resolve();
      });
    });
  }

  write(bytes) {
    this.socket.write(bytes, 'latin1');
  }

  send(...words) {
    this.write(encodeRequest(words));
  }

  /** The next reply or push, parsed. */
  async frame() {
    if (this.frames.length > 0) return this.frames.shift();
    if (this.isClosed) throw new Error('the server closed the connection');
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** The next reply or push, as RESP text. */
  async read() {
    return (await this.frame()).raw;
  }

  call(...words) {
    this.send(...words);
    return this.read();
  }

  close() {
    this.socket.destroy();
  }

  #receive(text) {
    this.#input += text;
    let at = 0;
    for (let frame = parseFrame(this.#input, at); frame !== undefined; frame = parseFrame(this.#input, at)) {
      at += frame.raw.length;
      if (this.#waiting.length > 0) this.#waiting.shift().resolve(frame);
      else this.frames.push(frame);
    }
    this.#input = this.#input.slice(at);
  }
}
