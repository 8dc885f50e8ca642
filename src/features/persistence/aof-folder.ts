/**
 * A multi-part AOF's folder: a base file, the incremental files since, and the manifest that lists them.
 *
 * Invariant: the manifest on disk always names files that together hold every acknowledged write. Files are added and
 * dropped only by replacing it, in one rename.
 */

import type { Config } from '../../config/config.ts';
import * as fs from '../../platform/fs.ts';
import { dirname, join } from '../../platform/path.ts';
import { toText } from '../../util/bytes/slice.ts';
import { attempt } from '../../util/errors.ts';
import {
  asidePath,
  copySynced,
  removeFile,
  removeTemporaryFiles,
  sampleOf,
  syncFolder,
  writeSynced,
} from '../../util/files.ts';
import { isHeldExclusively, renameWhenReleased, whenReleased } from '../../util/held-files.ts';
import { cannotLoad } from './damage.ts';
import { advanced, type Lineage } from './history.ts';
import { formatManifest, type Label, NO_LABEL, type Part, PartType, parseLabel, parseManifest } from './manifest.ts';

export class AofFolder {
  readonly path: string;
  /** What `Locks` guards: the folder may be shared by servers that name their files differently. */
  readonly lockPath: string;
  readonly manifestPath: string;
  /** Where Redis kept the whole log before version 7. */
  private readonly singleFilePath: string;
  private readonly prefix: string;
  private parts: readonly Part[] = [];
  /** Its lineage ends where the increments begin, so that it stays true as they grow. */
  private label = NO_LABEL;
  /** What `fingerprint` was when this server last published. */
  private published = '';

  /** With a `dbfilename`, the AOF that is named after it. */
  constructor(
    private readonly config: Config,
    dbfilename?: string,
  ) {
    const { appenddirname, appendfilename } = config.values;
    const name = dbfilename === undefined ? appendfilename : `${dbfilename}.${appendfilename}`;
    this.prefix = toText(name);
    this.path = config.path(appenddirname);
    this.lockPath = join(this.path, this.prefix);
    this.manifestPath = join(this.path, `${this.prefix}.manifest`);
    this.singleFilePath = config.path(name);
  }

  /** The files to load, in order. None if there is no AOF yet. */
  get liveParts(): Part[] {
    return [PartType.base, PartType.increment].flatMap((wanted) => this.parts.filter(({ type }) => type === wanted));
  }

  get livePaths(): string[] {
    return this.liveParts.map((part) => this.pathOf(part));
  }

  get pathsToReplay(): string[] {
    if (this.liveParts.length > 0) return this.livePaths;
    return fs.existsSync(this.singleFilePath) ? [this.singleFilePath] : [];
  }

  /** Where to tell a user that the AOF is. */
  get location(): string {
    return this.liveParts.length > 0 ? this.path : this.singleFilePath;
  }

  get owners(): readonly string[] {
    return this.label.owners;
  }

  /** How far the files reach. Undefined if the manifest does not say, or one of them is missing. */
  get lineage(): Lineage | undefined {
    const { lineage } = this.label;
    if (lineage === undefined || !this.livePaths.every((path) => fs.existsSync(path))) return undefined;
    return advanced(lineage, this.incrementBytes(this.parts));
  }

  get hasFiles(): boolean {
    return this.fileNames().length > 0;
  }

  /**
   * Whether the files are still those that were published, and the last increment has as many bytes as it was given.
   */
  isIntact(lastBytes: number): boolean {
    if (this.incrementBytes(this.liveParts.slice(-1)) !== lastBytes) return false;
    return this.fingerprint() === this.published || [this.manifestPath, ...this.livePaths].some(isHeldExclusively);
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

  /** Reads the manifest, if there is one, and changes nothing. Parts that have lost theirs must not be overwritten. */
  read(): void {
    const path = fs.existsSync(this.manifestPath) ? this.manifestPath : this.firstManifest();
    if (path === undefined) {
      const [orphan] = this.fileNames();
      if (orphan === undefined || fs.existsSync(this.temporaryPath('manifest'))) return;
      throw new Error(`${this.manifestPath} is missing, but ${orphan} is there. Restore it, or move the folder away.`);
    }
    try {
      const text = fs.readFileSync(path, 'latin1');
      this.label = parseLabel(text);
      this.parts = parseManifest(text);
    } catch (error) {
      throw cannotLoad(path, error);
    }
  }

  finishCreation(): void {
    const first = fs.existsSync(this.manifestPath) ? undefined : this.firstManifest();
    if (first !== undefined) renameWhenReleased(first, this.manifestPath);
  }

  nextBase(extension: 'rdb' | 'aof'): Part {
    return this.next(PartType.base, `base.${extension}`);
  }

  nextIncrement(): Part {
    return this.next(PartType.increment, 'incr.aof');
  }

  /** Makes `parts` the AOF, once those in `sources` have been moved in from there, and removes the rest. */
  publish(parts: readonly Part[], { owners, lineage }: Label, sources: ReadonlyMap<Part, string> = new Map()): void {
    const temporary = this.temporaryPath('manifest');
    const label = { owners, lineage: lineage && advanced(lineage, -this.incrementBytes(parts, sources)) };
    whenReleased(() => writeSynced(temporary, formatManifest(parts, label)));
    for (const [part, source] of sources) renameWhenReleased(source, this.pathOf(part));
    syncFolder(this.path);
    renameWhenReleased(temporary, this.manifestPath);
    const dropped = this.parts.filter((old) => !parts.some(({ name }) => name === old.name));
    this.parts = parts;
    this.label = label;
    this.published = this.fingerprint();
    if (this.path !== this.config.path()) hideFromGit(this.path);
    // The new manifest is in force whether or not this works. If not, the old files stay, for a power cut to fall back
    // on.
    attempt(() => {
      syncFolder(this.path);
      if (!this.config.values['aof-disable-auto-gc']) for (const part of dropped) removeFile(this.pathOf(part));
    });
  }

  /** Moves an older Redis's single file in, as the base, if that is all there is. */
  adoptSingleFile(): void {
    if (this.liveParts.length > 0) return;
    const base = { name: this.prefix, sequence: 1, type: PartType.base };
    this.publish([base], NO_LABEL, new Map([[base, this.singleFilePath]]));
  }

  /**
   * Copies the files to a new folder, and returns its path. They are not moved, which a crash could leave half done.
   */
  copyAside(): string {
    const aside = asidePath(this.path);
    const names = new Set([...this.fileNames(), ...this.parts.map(({ name }) => name)]);
    fs.mkdirSync(aside);
    hideFromGit(aside);
    for (const name of fs.readdirSync(this.path))
      if (names.has(name)) copySynced(join(this.path, name), join(aside, name));
    syncFolder(aside);
    syncFolder(dirname(aside));
    return aside;
  }

  removeFiles(): void {
    for (const name of this.fileNames()) fs.unlinkSync(join(this.path, name));
  }

  removeLeftovers(): void {
    for (const kind of ['base', 'incr', 'manifest'] as const) removeTemporaryFiles(this.temporaryPath(kind));
  }

  private next(type: string, suffix: string): Part {
    const sequence = (this.parts.findLast((part) => part.type === type)?.sequence ?? 0) + 1;
    return { name: `${this.prefix}.${sequence}.${suffix}`, sequence, type };
  }

  private fileNames(): string[] {
    const suffix = /^\.(\d+\.(base|incr)\.(rdb|aof)|manifest)$/;
    const names = attempt(() => fs.readdirSync(this.path)) ?? [];
    return names.filter((name) => name.startsWith(this.prefix) && suffix.test(name.slice(this.prefix.length)));
  }

  private incrementBytes(parts: readonly Part[], sources?: ReadonlyMap<Part, string>): number {
    return parts
      .filter(({ type }) => type === PartType.increment)
      .reduce((sum, part) => sum + (attempt(() => fs.statSync(sources?.get(part) ?? this.pathOf(part)).size) ?? 0), 0);
  }

  /** An increment is held open, so it must stay the very same file. For the others, a true copy is as good. */
  private fingerprint(): string {
    const describe = (part: Part): unknown =>
      part.type === PartType.increment
        ? attempt(() => fs.statSync(this.pathOf(part), { bigint: true }).ino)
        : sampleOf(this.pathOf(part));
    return [sampleOf(this.manifestPath), ...this.liveParts.map(describe)].join();
  }

  /**
   * A server that was killed while it made the first manifest left a temporary one. It counts if its files all arrived.
   */
  private firstManifest(): string | undefined {
    const temporary = this.temporaryPath('manifest');
    const parts = attempt(() => parseManifest(fs.readFileSync(temporary, 'latin1')));
    return parts?.every((part) => fs.existsSync(this.pathOf(part))) ? temporary : undefined;
  }
}

/** The folder is often inside a project. A `.gitignore` that is already there stays. */
function hideFromGit(folder: string): void {
  attempt(() => fs.writeFileSync(join(folder, '.gitignore'), '*\n', { flag: 'wx' }));
}
