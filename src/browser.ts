/** `resplica/browser`: the same engine, which the build links with the browser's form of `platform`. */
export type { ClockControls as ServerClock, FaultControls as Faults } from './embedded/api.ts';
export type { Argument } from './embedded/client.ts';
export type { ServerConfig } from './embedded/options.ts';
export {
  type SocketlessControls as EmbeddedServer,
  type SocketlessOptions as ServerOptions,
  startServer,
} from './embedded/socketless.ts';
export type { Data } from './features/controls/data.ts';
export type { CommandEvent, ReplyEvent } from './features/controls/events.ts';
export type { Fault, FaultFilter } from './features/controls/faults.ts';
export type { DataSnapshot } from './features/controls/snapshots.ts';
