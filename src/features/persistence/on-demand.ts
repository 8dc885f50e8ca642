/** Most embedded servers keep no files, so `Persistence` is attached only once something could change that. */
import type { Config } from '../../config/config.ts';
import { Pause } from '../../engine/common.lazy.ts';
import type { Engine } from '../../engine/engine.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { Persistence } from './persistence.lazy.ts';

/** Whether the server starts from files. An embedded one stays off the disk unless its settings ask for it. */
export function usesDisk(config: Config): boolean {
  const hasOwnFolder = config.launch !== 'embedded' || !config.hasDefaultDir || config.wasGiven('dbfilename');
  return hasOwnFolder || config.values.appendonly || config.values.save.length > 0;
}

export class PersistenceOnDemand {
  attached: Persistence | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  listen(): void {
    const { engine } = this;
    const durability = engine.service(Durability);
    durability.findDisk = this.demand;
    durability.progressed.on(() => engine.service(Pause).updateExpiryMode());
    engine.config.changing.on(this.demand);
    engine.shuttingDown.on((options) => (options.save ? this.demand() : this.attached)?.prepareToShutDown(options));
    if (usesDisk(engine.config)) this.demand();
  }

  async stop(): Promise<void> {
    const durability = this.engine.service(Durability);
    await this.attached?.stop();
    if (durability.loading !== undefined) durability.reportLoading(undefined);
  }

  readonly demand = (): Persistence => {
    if (this.attached === undefined) {
      this.attached = this.engine.service(Persistence);
      this.attached.attach();
    }
    return this.attached;
  };
}
