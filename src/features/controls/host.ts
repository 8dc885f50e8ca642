import type { Settings } from '../../config/config.ts';
import type { Controls } from './controls.ts';

/**
 * Whatever runs an engine, as the RESPLICA command sees it. An engine cannot replace itself or start another, so those
 * controls are the host's. A host that has no sockets leaves them out.
 */
export interface Host {
  readonly controls: Controls;
  /** In a topology, these two take in every server. */
  reset(): void | Promise<void>;
  checkpoint(): void | Promise<void>;
  goOffline?(milliseconds: number): Promise<void>;
  restart?(): Promise<void>;
  /** Gives the new server's URL. */
  spawn?(): Promise<string>;
}

export class Hosting {
  /** Set before the engine starts. It is a function so that no control is loaded before its first use. */
  findHost: (() => Host) | undefined = undefined;
  startingSettings!: Settings;
}
