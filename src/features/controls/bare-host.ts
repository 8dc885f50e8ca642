import type { Engine } from '../../engine/engine.ts';
import { Controls } from './controls.ts';
import { type Host, Hosting } from './host.ts';
import { ServerClock } from './server-clock.ts';

export function hostOf(engine: Engine): Host {
  return engine.service(Hosting).findHost?.() ?? engine.service(BareHost);
}

/** For an engine that is run by itself. */
class BareHost implements Host {
  readonly controls: Controls;

  constructor(engine: Engine) {
    this.controls = new Controls(engine, new ServerClock(undefined, engine.clock));
    this.controls.clock.drive(engine);
  }

  async reset(): Promise<void> {
    const pending = this.controls.clear();
    this.controls.clock.reset();
    this.controls.refill();
    await pending;
  }

  checkpoint(): void {
    this.controls.checkpoint();
    this.controls.clock.checkpoint();
  }
}
