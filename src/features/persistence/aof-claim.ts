/** A server's exclusive use of its AOF: the folder, locked and with its manifest read. */
import type { Engine } from '../../engine/engine.ts';
import { codeOf } from '../../util/errors.ts';
import { AofFolder } from './aof-folder.ts';
import { contains, History } from './history.ts';
import { FileInUse, Locks, type Release } from './locks.ts';
import { findAof, lineageOfAof } from './provenance.ts';

export class AofClaim {
  readonly folder: AofFolder;
  private readonly releases: Release[] = [];
  /** A rewrite that keeps failing must not make a copy at each try. */
  private hasCopied = false;

  /** A manifest that is damaged or missing either throws, or has its files set aside. */
  constructor(
    private readonly engine: Engine,
    dbfilename: string,
    ifDamaged: 'throw' | 'set aside',
  ) {
    try {
      this.folder = this.lock(dbfilename);
      this.read(ifDamaged);
    } catch (error) {
      this.release();
      throw error;
    }
  }

  get isLocked(): boolean {
    return this.engine.service(Locks).stillHolds(this.folder.lockPath);
  }

  release(): void {
    for (const release of this.releases.splice(0)) release();
  }

  /**
   * The AOF is about to be replaced. If it has writes that are not in the lineage of the data in memory, a copy is
   * kept.
   */
  preserveIfForked(): void {
    const { folder } = this;
    if (this.hasCopied || folder.liveParts.length === 0) return;
    if (!contains(this.engine.service(History).lineage, lineageOfAof(folder))) this.copyAside();
  }

  /**
   * The longer name is always locked, so a server that finds Redis's name taken knows that another `dbfilename` has it.
   */
  private lock(dbfilename: string): AofFolder {
    const { config } = this.engine;
    const locks = this.engine.service(Locks);
    const own = new AofFolder(config, dbfilename);
    own.create();
    this.releases.push(locks.acquire(own.lockPath));
    const found = findAof(config, dbfilename);
    try {
      this.releases.push(locks.acquire(found.lockPath));
      return found;
    } catch (error) {
      if (error instanceof FileInUse && found.liveParts.length === 0) return own;
      throw error;
    }
  }

  private read(ifDamaged: 'throw' | 'set aside'): void {
    try {
      this.folder.finishCreation();
      this.folder.read();
    } catch (error) {
      if (ifDamaged === 'throw' || codeOf(error) !== undefined) throw error;
      this.copyAside();
      this.folder.removeFiles();
    }
  }

  private copyAside(): void {
    const { folder, engine } = this;
    engine.log.warning(
      `The AOF in ${folder.path} is not this server's data. It is set aside as ${folder.copyAside()}.`,
    );
    this.hasCopied = true;
  }
}
