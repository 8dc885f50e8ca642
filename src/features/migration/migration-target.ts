/** One exchange with the server that MIGRATE sends keys to: a pipeline of commands, and a one-line reply to each. */

import { secureContextOptions } from '../../config/tls.ts';
import type { Engine } from '../../engine/engine.ts';
import { connect, connectTls, type Socket } from '../../platform/sockets.ts';
import { Reply } from '../../protocol/reply.ts';
import { loadReplyParser } from '../../protocol/reply-parser.cjs';
import { toByteString, type Word } from '../../util/bytes/slice.ts';

/** The replies are short lines, so a target that sends more than this for each is not a Redis. */
const MAX_BYTES_PER_REPLY = 1024;

export interface Target {
  readonly host: string;
  readonly port: number;
  /** How long the target may stay silent. */
  readonly timeoutMs: number;
}

export class Exchange {
  /** For each command answered so far, the text of its error, if it failed. */
  readonly errors: (string | undefined)[] = [];
  /** How far the exchange has come. If it is over before `done`, that is where it broke. */
  stage: 'writing' | 'reading' | 'done' = 'writing';
  private readonly socket: Socket;

  /** Throws if no connection can even be tried. */
  constructor({ config, settings }: Engine, { host, port, timeoutMs }: Target, commands: readonly Word[][]) {
    const requests = new Reply();
    for (const words of commands) requests.bulks(words);
    const socket = settings['tls-cluster']
      ? connectTls({
          host,
          port,
          ...secureContextOptions(config, 'client'),
          checkServerIdentity: () => undefined,
        })
      : connect({ host, port, noDelay: true });
    this.socket = socket;
    const end = (): void => void socket.destroy();
    const answered = (error?: string): void => {
      if (this.isOver || this.errors.push(error) < commands.length) return;
      this.stage = 'done';
      end();
    };
    const Parser = loadReplyParser();
    const parser = new Parser({
      returnBuffers: true,
      returnReply: () => answered(),
      returnError: ({ message }) => answered(toByteString(message)),
      returnFatalError: end,
    });
    socket.setTimeout(timeoutMs, end).on('error', end);
    socket.on('data', (bytes) => {
      try {
        if (socket.bytesRead > commands.length * MAX_BYTES_PER_REPLY) end();
        else parser.execute(bytes);
      } catch {
        end();
      }
    });
    socket.write(requests.take(), (error) => {
      if (!error && !this.isOver) this.stage = 'reading';
    });
  }

  get isOver(): boolean {
    return this.socket.destroyed;
  }

  abort(): void {
    this.socket.destroy();
  }
}
