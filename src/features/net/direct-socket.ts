/**
 * A socket that bypasses Node's streams for reading.
 *
 * A stream allocates a buffer for every read, and hands it on as an event. For a small command that costs more than
 * running it. Node can instead read into one buffer again and again (`onread`), but offers that only to sockets that
 * the program makes itself. So an accepted socket gives its handle to a new one. Handles are not public API, which is
 * why an embedded server, whose host may wrap or emulate `node:net`, keeps to streams. So does the command, except
 * on the versions of Node where this is known to work.
 */
import { IS_BUN, IS_DENO, NODE_VERSION } from '../../platform/host.ts';
import { type OnReadOpts, Socket, type SocketConstructorOpts } from '../../platform/sockets.ts';
import { Slice, widen } from '../../util/bytes/slice.ts';
import { KB } from '../../util/numbers/units.ts';

/** The bytes are borrowed until it returns. */
export type Receiver = (bytes: Slice) => void;

const READ_BYTES = 64 * KB;
/** `npm run test:platforms` covers the versions up to this one. */
const LATEST_TESTED_NODE = 24;

export const CAN_TAKE_OVER: boolean = !IS_BUN && !IS_DENO && Number.parseInt(NODE_VERSION, 10) <= LATEST_TESTED_NODE;

class DirectSocket extends Socket {
  receiver: Receiver | undefined = undefined;
}

export class DirectSockets {
  /** One read is dealt with before the next begins, so all sockets share this. */
  private readonly buffer = widen(Buffer.allocUnsafeSlow(READ_BYTES));

  /** The accepted socket must not have begun to read. It is destroyed. */
  takeOver(accepted: Socket): Socket {
    const { buffer } = this;
    const donor = accepted as Socket & { _handle: unknown };
    const callback = (length: number): boolean => {
      socket.receiver?.(new Slice(buffer, 0, length));
      return true;
    };
    const options: SocketConstructorOpts & { handle: unknown; onread: OnReadOpts } = {
      handle: donor._handle,
      allowHalfOpen: true,
      onread: { buffer, callback },
    };
    const socket = new DirectSocket(options);
    donor._handle = null;
    donor.destroy();
    return socket;
  }
}

/** Starts to hand on what arrives, from either kind of socket. */
export function receiveFrom(socket: Socket, receiver: Receiver): void {
  if (socket instanceof DirectSocket) socket.receiver = receiver;
  else socket.on('data', (chunk: Buffer) => receiver(Slice.of(chunk)));
}
