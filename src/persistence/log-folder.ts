/**
 * The AOF's folder: a base, the increments since, and the manifest that lists them.
 *
 * Invariant: the manifest on disk always names files that together hold every acknowledged write. Files are added and
 * dropped only by replacing it, in one rename.
 */
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../config/config.ts';
import { attempt } from '../util/errors.ts';
import { removeFile, syncFolder, writeSynced } from '../util/files.ts';
import { toText } from '../util/slice.ts';
import { cannotLoad } from './damage.ts';
import { formatManifest, type Part, PartType, parseManifest } from './manifest.ts';

export class LogFolder {
  readonly path: string;
  /** What `Locks` guards: the folder may be shared by servers that name their files differently. */
  readonly lockPath: string;
  readonly manifestPath: string;
  /** Where Redis kept the whole log before version 7. */
  readonly singleFilePath: string;
  private readonly prefix: string;
  private parts: readonly Part[] = [];

  constructor(private readonly config: Config) {
    const { appenddirname, appendfilename } = config.values;
    this.prefix = toText(appendfilename);
    this.path = config.path(appenddirname);
    this.lockPath = join(this.path, this.prefix);
    this.manifestPath = join(this.path, `${this.prefix}.manifest`);
    this.singleFilePath = config.path(appendfilename);
  }

  /** The files to load, in order. None if there is no AOF yet. */
  get liveParts(): Part[] {
    return [PartType.base, PartType.increment].flatMap((wanted) => this.parts.filter(({ type }) => type === wanted));
  }

  get livePaths(): string[] {
    return this.liveParts.map((part) => this.pathOf(part));
  }

  pathOf({ name }: Part): string {
    return join(this.path, name);
  }

  temporaryPath(kind: 'base' | 'incr' | 'manifest'): string {
    return join(this.path, `temp-${this.prefix}.${kind}`);
  }

  create(): void {
    // Not `recursive`, which never returns where a folder cannot be made in one that exists, as in /proc.
    if (fs.existsSync(this.path)) return;
    fs.mkdirSync(this.path);
    syncFolder(dirname(this.path));
  }

  /** Reads the manifest, if there is one. */
  read(): void {
    if (!fs.existsSync(this.manifestPath) && !this.finishCreation()) return;
    try {
      this.parts = parseManifest(fs.readFileSync(this.manifestPath, 'latin1'));
    } catch (error) {
      throw cannotLoad(this.manifestPath, error);
    }
  }

  nextBase(extension: 'rdb' | 'aof'): Part {
    return this.next(PartType.base, `base.${extension}`);
  }

  nextIncrement(): Part {
    return this.next(PartType.increment, 'incr.aof');
  }

  /** Makes `parts` the AOF, once those in `sources` have been moved in from there, and removes the rest. */
  publish(parts: readonly Part[], sources: ReadonlyMap<Part, string> = new Map()): void {
    const temporary = this.temporaryPath('manifest');
    writeSynced(temporary, formatManifest(parts));
    for (const [part, source] of sources) fs.renameSync(source, this.pathOf(part));
    syncFolder(this.path);
    fs.renameSync(temporary, this.manifestPath);
    const dropped = this.parts.filter((old) => !parts.some(({ name }) => name === old.name));
    this.parts = parts;
    // The new manifest is in force whether or not this works. If not, the old files stay, for a power cut to fall back on.
    attempt(() => {
      syncFolder(this.path);
      if (!this.config.values['aof-disable-auto-gc']) for (const part of dropped) removeFile(this.pathOf(part));
    });
  }

  /** Moves an older Redis's single file in, as the base. */
  adoptSingleFile(): void {
    const base = { name: this.prefix, sequence: 1, type: PartType.base };
    this.publish([base], new Map([[base, this.singleFilePath]]));
  }

  removeLeftovers(): void {
    for (const kind of ['base', 'incr', 'manifest'] as const) removeFile(this.temporaryPath(kind));
  }

  private next(type: string, suffix: string): Part {
    const sequence = (this.parts.findLast((part) => part.type === type)?.sequence ?? 0) + 1;
    return { name: `${this.prefix}.${sequence}.${suffix}`, sequence, type };
  }

  /**
   * There is no manifest. A temporary one shows that a server was killed while it made the first, and that one is put
   * in force if its files had all arrived. Parts without either have lost their manifest, and must not be overwritten.
   */
  private finishCreation(): boolean {
    const temporary = this.temporaryPath('manifest');
    if (fs.existsSync(temporary)) {
      const parts = attempt(() => parseManifest(fs.readFileSync(temporary, 'latin1')));
      if (!parts?.every((part) => fs.existsSync(this.pathOf(part)))) return false;
      fs.renameSync(temporary, this.manifestPath);
      return true;
    }
    const isPart = (name: string): boolean =>
      name.startsWith(this.prefix) && /^\.\d+\.(base|incr)\.(rdb|aof)$/.test(name.slice(this.prefix.length));
    const orphan = fs.readdirSync(this.path).find(isPart);
    if (orphan === undefined) return false;
    throw new Error(`${this.manifestPath} is missing, but ${orphan} is there. Restore it, or move the folder away.`);
  }
}
