import type { Family } from './command.ts';
import type { Engine, InfoFields } from './engine.ts';

/** Lines of INFO, by the section's name in lower case. */
export type InfoSections = Readonly<Record<string, (engine: Engine) => InfoFields>>;

/**
 * A part of the server, as the wiring in server.ts sees it. Features meet each other only through the engine.
 *
 * Every server loads the file that declares a feature, so that file is small. It imports the rest from a `.lazy.ts`
 * file, which the built library loads when one of the imported names is first read.
 */
export interface Feature {
  readonly families?: readonly Family[];
  /** Within a section, features follow the wiring's order. If these are behind a boundary, make this a getter. */
  readonly info?: InfoSections;
  /** Called in the order of the wiring, before the first client. It subscribes to signals and installs guards. */
  attach?(engine: Engine): void;
  /** Called in order once all are attached. The server is ready when all have started; a failure stops it. */
  start?(engine: Engine): Promise<void>;
  /** A test wants the server as it was at its start: forget what commands have set up, but keep the clients. */
  reset?(engine: Engine): void;
  /** Gives a `reset` that returns to the present instead. It may be run on another engine, as after a restart. */
  checkpoint?(engine: Engine): (engine: Engine) => void;
  /** Called in reverse order, also after a failed start. It must leave no handle open. */
  stop?(engine: Engine): Promise<void>;
}
