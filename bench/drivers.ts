/**
 * The ways to put a workload to a server. A driver has:
 *
 * - `send(commands)`, for untimed commands, which gives their replies and rejects at an error;
 * - `prepare(commands, depth)`, which gives a function that sends timed commands, `depth` at a time, as often as told;
 * - `cpu()`, the microseconds of CPU time that the server has used, and `cpuAside()`, those outside its main thread.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import Parser from 'redis-parser';
import { encodeRequest } from '../test/support/resp.ts';
import { times } from './workload.ts';

const PONG = '+PONG\r\n';
/** Enough to keep a server busy. Its sleeping and waking would cost more than a pipeline of quick commands. */
const CONNECTIONS = 16;
const PATIENCE_MS = 60_000;

const ENCODED = new WeakMap();

/** Untimed commands are sent again and again, and encoded once. */
function encode(commands) {
  if (!ENCODED.has(commands)) {
    ENCODED.set(
      commands,
      Buffer.from(commands.map((words) => encodeRequest(words.map(byteStringOf))).join(''), 'latin1'),
    );
  }
  return ENCODED.get(commands);
}

function byteStringOf(word) {
  const isAscii = typeof word === 'number' || Buffer.byteLength(word) === word.length;
  return isAscii && !Buffer.isBuffer(word) ? word : Buffer.from(word).toString('latin1');
}

/** Timed replies are not parsed: each pipeline ends with a PING, whose reply asks for the next. */
export async function overSocket({ port, pid }) {
  const [untimed, ...timed] = times(1 + CONNECTIONS, () => connect({ port, host: '127.0.0.1', noDelay: true }));
  untimed.setTimeout(PATIENCE_MS);
  const cpuByThread = new Map();
  return {
    async send(commands) {
      const replies = [];
      await new Promise((resolve, reject) => {
        const keep = (reply) => replies.push(reply) === commands.length && resolve();
        const parser = new Parser({ returnBuffers: true, returnReply: keep, returnError: keep });
        untimed.removeAllListeners('data').on('data', (chunk) => parser.execute(chunk));
        untimed.removeAllListeners('timeout').on('timeout', () => reject(new Error('no reply')));
        if (commands.length === 0) resolve();
        else untimed.write(encode(commands));
      });
      const error = replies.find((reply) => reply instanceof Error);
      if (error) throw error;
      return replies;
    },
    prepare(commands, depth) {
      const pipelines = [];
      for (let at = 0; at < commands.length; at += depth)
        pipelines.push(encode([...commands.slice(at, at + depth), ['PING']]));
      return (repeats) => Promise.all(pipelines.map((pipeline, i) => exchange(timed[i], pipeline, repeats)));
    },
    cpu: () => cpuWhenIdle(pid, cpuByThread),
    cpuAside: () => cpuAside(pid),
    close: () => [untimed, ...timed].map((socket) => socket.destroy()),
  };
}

function exchange(socket, pipeline, repeats) {
  return new Promise((resolve, reject) => {
    let [answered, tail] = [0, ''];
    const timer = setTimeout(() => reject(new Error('no reply')), PATIENCE_MS);
    const receive = (chunk) => {
      tail = (tail + chunk.latin1Slice(Math.max(0, chunk.length - PONG.length))).slice(-PONG.length);
      if (tail !== PONG) return;
      if (++answered < repeats) return socket.write(pipeline);
      clearTimeout(timer);
      socket.off('data', receive);
      resolve();
    };
    socket.on('data', receive).write(pipeline);
  });
}

/**
 * Of all threads, to the nanosecond. Linux brings a thread's figure up to date when it sleeps. Waiting for that also
 * counts the work that a server puts off, such as freeing a large value. `byThread` keeps the last
 * figure of each thread, so that the sum does not fall when one ends.
 */
export async function cpuWhenIdle(pid, byThread = new Map()) {
  while (threadFiles(pid, 'stat').some(([, line]) => line.includes(') R '))) await sleep(1);
  for (const [thread, line] of threadFiles(pid, 'schedstat')) byThread.set(thread, Number.parseInt(line, 10));
  return [...byThread.values()].reduce((sum, nanoseconds) => sum + nanoseconds, 0) / 1000;
}

function cpuAside(pid) {
  const others = threadFiles(pid, 'schedstat').filter(([thread]) => Number(thread) !== pid);
  return others.reduce((sum, [, line]) => sum + Number.parseInt(line, 10), 0) / 1000;
}

/** Leaves out a thread that ends between the listing and the reading. */
function threadFiles(pid, file) {
  return readdirSync(`/proc/${pid}/task`).flatMap((thread) => {
    try {
      return [[thread, readFileSync(`/proc/${pid}/task/${thread}/${file}`, 'latin1')]];
    } catch (error) {
      if (error.code === 'ENOENT' || error.code === 'ESRCH') return [];
      throw error;
    }
  });
}

/** An embedded server in this process. Each call is awaited, and its arguments and reply count as the server's work. */
export function throughCall(server) {
  return {
    async send(commands) {
      const replies = [];
      for (const words of commands) replies.push(await server.callBuffer(...words));
      return replies;
    },
    prepare: (commands) => async (repeats) => {
      for (let i = 0; i < repeats; i++) for (const words of commands) await server.call(...words);
    },
    cpu() {
      const { user, system } = process.cpuUsage();
      return user + system;
    },
    cpuAside: () => cpuAside(process.pid),
    close: () => server.close(),
  };
}
