/** What a test holds, whichever thread the server runs in. Each member is documented where it is implemented. */
import type { CommandEmitter, EventName, Listener } from '../features/controls/events.ts';
import type { Faults } from '../features/controls/faults.ts';
import type { ServerClock } from '../features/controls/server-clock.ts';
import type { EmbeddedServer } from './server.ts';

export type ClockControls = Pick<ServerClock, 'now' | 'advance' | 'set' | 'freeze' | 'resume' | 'follow'>;
export type FaultControls = Pick<Faults, 'fail' | 'delay' | 'dropReply' | 'disconnect' | 'clear'>;

export interface ServerControls
  extends Pick<EmbeddedServer, 'host' | 'port' | 'url' | 'httpUrl' | 'httpToken' | 'uiUrl' | 'call' | 'callBuffer'>,
    Pick<EmbeddedServer, 'getData' | 'setData' | 'snapshot' | 'restore' | 'load' | 'checkpoint' | 'reset'>,
    Pick<EmbeddedServer, 'goOffline' | 'goOnline' | 'restart' | 'close' | typeof Symbol.asyncDispose>,
    Pick<CommandEmitter, 'waitFor'> {
  readonly clock: ClockControls;
  readonly faults: FaultControls;
  on<Name extends EventName>(event: Name, listener: Listener<Name>): this;
  once<Name extends EventName>(event: Name, listener: Listener<Name>): this;
  off<Name extends EventName>(event: Name, listener: Listener<Name>): this;
  /** @internal */
  pushCheckpoint(): void;
  /** @internal */
  popCheckpoint(): void;
  /** @internal */
  unref(): void;
}
