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
import { dumpsSavedBeside, findLog, isLogOfResplica, lineageOfDump, lineageOfLog } from './provenance.ts';

interface Choice {
  readonly source: 'dump' | 'log' | undefined;
  /** There is another file, with data that the source lacks. */
  readonly isForked: boolean;
}

export async function loadAtStart(engine: Engine, load: Load): Promise<void> {
  const dump = engine.service(DumpFile);
  const appendLog = engine.service(Aof);
  const history = engine.service(History);
  const { appendonly, replicaof } = engine.settings;
  await engine.service(Locks).patiently(() => {
    if (engine.isStopped) return;
    if (appendonly) claimLog(engine);
    dump.followSettings();
    dump.removeLeftovers();
  });
  if (engine.isStopped) return;
  const folder = appendonly ? appendLog.claim() : peekAtLog(engine);
  const { source, isForked } = choose(engine, folder);
  const sourcePath = source === 'log' ? folder.location : dump.path;
  const startedAt = stopwatch();
  if (source === 'log') {
    if (!(await load.run(load.log(folder.pathsToReplay, appendonly ? 'repair' : 'read only')))) return;
    history.inherit('log', lineageOfLog(folder));
  } else if (source === 'dump') {
    const expiredBefore = replicaof ? undefined : engine.clock.now();
    if (!(await load.run(load.dump(dump.path, 'replace', { expiredBefore })))) return;
    if (!isForked && folder.pathsToReplay.length > 0) history.hold('log', lineageOfLog(folder));
  }
  if (source === 'log' && isForked) dump.passOver();
  else if (source !== undefined) dump.inherit();
  if (source !== 'log' && isForked) {
    engine.log.notice(
      `The AOF in ${folder.location} is not loaded, since appendonly is off. --appendonly yes loads it.`,
    );
  }
  if (source === 'log' && !appendonly) {
    engine.log.notice('appendonly is off, but the AOF has the newest data. To start without it, move it away.');
    // The dump lacks this data, so a save point has something to save.
    engine.store.dirty++;
  }
  if (!appendonly) history.branch();
  else if (source === 'log') appendLog.resume();
  else appendLog.start('now');
  engine.log.notice(whereDataLives(engine, folder));
  if (source !== undefined) engine.log.notice(whatWasLoaded(engine, load, sourcePath, stopwatch() - startedAt));
}

function claimLog(engine: Engine): void {
  try {
    engine.service(Aof).claim();
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    const advice = "Choose another folder with --dir, or keep nothing with --save ''.";
    throw new Error(`Cannot keep data in ${engine.config.path()}: ${messageOf(error)}. ${advice}`);
  }
}

/** With the AOF off, its files are only read. That takes no lock, and a damaged manifest does not stop the start. */
function peekAtLog({ config, settings, log }: Engine): AofFolder {
  const folder = findLog(config, settings.dbfilename);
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
    const isWanted = appendonly || isLogOfResplica(folder);
    return { source: isWanted ? 'log' : undefined, isForked: !isWanted };
  }
  const [dump, log] = [lineageOfDump(dumpPath), lineageOfLog(folder)];
  const logHasAll = contains(log, dump) || dumpsSavedBeside(engine.config, folder).join('/') === dbfilename;
  const dumpHasAll = contains(dump, log);
  if (logHasAll !== dumpHasAll) return { source: logHasAll ? 'log' : 'dump', isForked: false };
  if (!logHasAll && engine.config.launch === 'bare') requireChoice(dumpPath, folder);
  return { source: appendonly ? 'log' : 'dump', isForked: !logHasAll };
}

/**
 * Whoever drops a dump into the folder means to see it, and on a bare start never chose the AOF. But an AOF without a
 * lineage cannot say that it was begun from this dump, so it has the benefit of the doubt if it was written to since.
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
