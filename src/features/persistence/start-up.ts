/**
 * Which files a server starts from. Of a dump and an AOF, it is the one that contains the other (see history.ts),
 * whatever the settings say. Only if neither does, `appendonly` decides, as in Redis.
 */

import type { Engine } from '../../engine/engine.ts';
import * as fs from '../../platform/fs.ts';
import { stopwatch } from '../../util/clock.ts';
import { attempt, codeOf, messageOf } from '../../util/errors.ts';
import { Aof } from './aof.ts';
import type { AofFolder } from './aof-folder.ts';
import { DumpFile } from './dump-file.ts';
import { contains, History } from './history.ts';
import type { Load } from './load.ts';
import { Locks } from './locks.ts';
import { dumpsSavedBeside, findAof, isAofOfResplica, lineageOfAof, lineageOfDump } from './provenance.ts';

interface Choice {
  readonly source: 'dump' | 'aof' | undefined;
  /** There is another file, with data that the source lacks. */
  readonly isForked: boolean;
}

export async function loadAtStart(engine: Engine, load: Load): Promise<void> {
  const dump = engine.service(DumpFile);
  const aof = engine.service(Aof);
  const history = engine.service(History);
  const { appendonly, replicaof } = engine.settings;
  await engine.service(Locks).patiently(() => {
    if (engine.isStopped) return;
    if (appendonly) claimAof(engine);
    dump.followSettings();
    dump.removeLeftovers();
  });
  if (engine.isStopped) return;
  const folder = appendonly ? aof.claim() : peekAtAof(engine);
  const { source, isForked } = choose(engine, folder);
  const sourcePath = source === 'aof' ? folder.location : dump.path;
  const startedAt = stopwatch();
  if (source === 'aof') {
    if (!(await load.run(load.aof(folder.pathsToReplay, appendonly ? 'repair' : 'read only')))) return;
    history.inherit('aof', lineageOfAof(folder));
  } else if (source === 'dump') {
    const expiredBefore = replicaof ? undefined : engine.clock.now();
    if (!(await load.run(load.dump(dump.path, 'replace', { expiredBefore })))) return;
    if (!isForked && folder.pathsToReplay.length > 0) history.hold('aof', lineageOfAof(folder));
  }
  if (source === 'aof' && isForked) dump.skipLoading();
  else if (source !== undefined) dump.inherit();
  if (source !== 'aof' && isForked) {
    engine.log.notice(
      `The AOF in ${folder.location} is not loaded, since appendonly is off. --appendonly yes loads it.`,
    );
  }
  if (source === 'aof' && !appendonly) {
    engine.log.notice('appendonly is off, but the AOF has the newest data. To start without it, move it away.');
    // The dump lacks this data, so a save point has something to save.
    engine.store.dirty++;
  }
  if (!appendonly) history.branch();
  else if (source === 'aof') aof.resume();
  else aof.start('now');
  engine.log.notice(whereDataLives(engine, folder));
  if (source !== undefined) engine.log.notice(whatWasLoaded(engine, load, sourcePath, stopwatch() - startedAt));
}

function claimAof(engine: Engine): void {
  try {
    engine.service(Aof).claim();
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    const advice = "Choose another folder with --dir, or keep nothing with --save ''.";
    throw new Error(`Cannot keep data in ${engine.config.path()}: ${messageOf(error)}. ${advice}`);
  }
}

/** With the AOF off, its files are only read. That takes no lock, and a damaged manifest does not stop the start. */
function peekAtAof({ config, settings, log }: Engine): AofFolder {
  const folder = findAof(config, settings.dbfilename);
  try {
    folder.read();
  } catch (error) {
    log.warning(`The AOF is not loaded. ${messageOf(error)}`);
  }
  return folder;
}

function choose(engine: Engine, folder: AofFolder): Choice {
  const { appendonly, dbfilename } = engine.settings;
  const dumpPath = engine.service(DumpFile).path;
  const hasDump = fs.existsSync(dumpPath);
  if (folder.pathsToReplay.length === 0) return { source: hasDump ? 'dump' : undefined, isForked: false };
  if (!hasDump) {
    const isWanted = appendonly || isAofOfResplica(folder);
    return { source: isWanted ? 'aof' : undefined, isForked: !isWanted };
  }
  const [dump, aof] = [lineageOfDump(dumpPath), lineageOfAof(folder)];
  const aofHasAll = contains(aof, dump) || dumpsSavedBeside(engine.config, folder).join('/') === dbfilename;
  const dumpHasAll = contains(dump, aof);
  if (aofHasAll !== dumpHasAll) return { source: aofHasAll ? 'aof' : 'dump', isForked: false };
  if (!aofHasAll && engine.config.launch === 'bare') requireChoice(dumpPath, folder);
  return { source: appendonly ? 'aof' : 'dump', isForked: !aofHasAll };
}

/**
 * Whoever drops a dump into the folder means to see it, and on a bare start never chose the AOF. But an AOF without a
 * lineage cannot say that it was begun from this dump, so it is assumed to be if it is the newer file.
 */
function requireChoice(dumpPath: string, folder: AofFolder): void {
  const { owners, location, pathsToReplay } = folder;
  if (owners.length === 0 && pathsToReplay.some((path) => changedAt(path) >= changedAt(dumpPath))) return;
  throw new Error(
    `${dumpPath} and the AOF in ${location} hold different data, and neither follows from the other. ` +
      'Choose which to start from:\n' +
      `  the dump: move ${location} away, or start with --appendonly no\n` +
      `  the AOF:  move ${dumpPath} away, or start with --appendonly yes (the dump is then set aside)`,
  );
}

/** `mv`, `cp -p` and `unzip` keep the time at which a file was written; only its ctime tells when it arrived. */
function changedAt(path: string): number {
  const stats = attempt(() => fs.statSync(path));
  return stats === undefined ? 0 : Math.max(stats.mtimeMs, stats.ctimeMs);
}

function whereDataLives(engine: Engine, folder: AofFolder): string {
  const { path } = engine.service(DumpFile);
  if (engine.settings.appendonly) return `Data lives in ${folder.path}, where every write is logged.`;
  if (engine.settings.save.length > 0) return `Data lives in ${path}, saved at the save points and on shutdown.`;
  return `Data lives in memory only. SAVE writes it to ${path}.`;
}

function whatWasLoaded({ store }: Engine, { keysExpired }: Load, source: string, milliseconds: number): string {
  const keys = store.databases.reduce((sum, db) => sum + db.size, 0);
  const expired = keysExpired > 0 ? ` (${keysExpired} more had expired)` : '';
  return `Loaded ${keys} ${keys === 1 ? 'key' : 'keys'}${expired} from ${source} in ${Math.ceil(milliseconds)} ms.`;
}
