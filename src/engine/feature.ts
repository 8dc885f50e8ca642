import type { Family } from './command.ts';
import type { Engine } from './engine.ts';

/** A part of the server, as the wiring in server.ts sees it. Features meet each other only through the engine. */
export interface Feature {
  readonly families?: readonly Family[];
  /** Called in the order of the wiring, before the first client. It subscribes to signals and installs guards. */
  attach?(engine: Engine): void;
  /** Called in order once all are attached. The server is ready when all have started; a failure stops it. */
  start?(engine: Engine): Promise<void>;
  /** Called in reverse order, also after a failed start. It must leave no handle open. */
  stop?(engine: Engine): Promise<void>;
}
