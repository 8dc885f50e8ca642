/** Which files a server starts from: the AOF if it is on and there is one, or else the dump. */
import * as fs from 'node:fs';
import type { Engine } from '../engine/engine.ts';
import { leadingProperties } from '../rdb/loader.ts';
import { stopwatch } from '../util/clock.ts';
import { attempt, codeOf, messageOf } from '../util/errors.ts';
import { AppendLog, LOG_ID_PROPERTY } from './append-log.ts';
import { DumpFile } from './dump-file.ts';
import { headOf, type Load } from './load.ts';
import { Locks } from './locks.ts';
import { LogFolder } from './log-folder.ts';

export async function loadAtStart(engine: Engine, load: Load): Promise<void> {
  const dump = engine.service(DumpFile);
  const appendLog = engine.service(AppendLog);
  const { appendonly, replicaof } = engine.settings;
  await engine.service(Locks).patiently(() => {
    if (engine.isStopped) return;
    if (appendonly) claimLog(engine);
    dump.followSettings();
    dump.removeLeftovers();
  });
  if (engine.isStopped) return;
  const folder = appendonly ? appendLog.claim() : undefined;
  if (folder === undefined) mindUnreadLog(engine);
  const logPaths = folder === undefined ? [] : pathsToReplay(folder);
  const startedAt = stopwatch();
  let source: string | undefined;
  if (folder !== undefined && logPaths.length > 0) {
    source = folder.liveParts.length > 0 ? folder.path : folder.singleFilePath;
    mindOtherDump(engine, source, logPaths);
    if (!(await load.run(load.log(logPaths)))) return;
    if (folder.liveParts.length === 0) folder.adoptSingleFile();
    appendLog.id = load.properties.get(LOG_ID_PROPERTY) ?? '';
    appendLog.resume();
  } else if (fs.existsSync(dump.path)) {
    source = dump.path;
    const expiredBefore = replicaof ? undefined : engine.clock.now();
    if (!(await load.run(load.dump(dump.path, 'replace', { expiredBefore })))) return;
  }
  if (folder !== undefined && logPaths.length === 0) appendLog.start('now');
  engine.log.notice(whereDataLives(engine, folder));
  if (source !== undefined) engine.log.notice(whatWasLoaded(engine, load, source, stopwatch() - startedAt));
}

function claimLog(engine: Engine): void {
  try {
    engine.service(AppendLog).claim();
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    const advice = "Choose another folder with --dir, or keep nothing with --save ''.";
    throw new Error(`Cannot keep data in ${engine.config.path()}: ${messageOf(error)}. ${advice}`);
  }
}

function pathsToReplay(folder: LogFolder): string[] {
  if (folder.liveParts.length > 0) return folder.livePaths;
  return fs.existsSync(folder.singleFilePath) ? [folder.singleFilePath] : [];
}

/**
 * Whoever drops a dump into the folder means to see it, and on a bare start never chose the AOF. A dump that was
 * saved beside this AOF carries its id, and holds nothing that the AOF lacks.
 */
function mindOtherDump(engine: Engine, logPath: string, logPaths: readonly string[]): void {
  const dumpPath = engine.service(DumpFile).path;
  const idIn = (path: string): string | undefined =>
    attempt(() => leadingProperties(headOf(path)).get(LOG_ID_PROPERTY));
  if (!fs.existsSync(dumpPath) || idIn(dumpPath) === (idIn(logPaths[0]) ?? '')) return;
  if (engine.config.launch !== 'bare' || logPaths.some((path) => changedAt(path) >= changedAt(dumpPath))) {
    engine.log.notice(`${dumpPath} is not loaded, since there is an AOF. The next save replaces it.`);
    return;
  }
  throw new Error(
    `${dumpPath} is newer than the AOF in ${logPath}, and was not saved beside it. Choose which to start from:\n` +
      `  the dump: move ${logPath} away, or start with --appendonly no\n` +
      `  the AOF:  move ${dumpPath} away, or start with --appendonly yes (the next save then replaces the dump)`,
  );
}

/** `mv`, `cp -p` and `unzip` keep the time at which a file was written; only its ctime tells when it arrived. */
function changedAt(path: string): number {
  const stats = attempt(() => fs.statSync(path));
  return stats === undefined ? 0 : Math.max(stats.mtimeMs, stats.ctimeMs);
}

/** One `--save` flag turns off the AOF that a bare start kept, and its latest writes would just seem to be gone. */
function mindUnreadLog(engine: Engine): void {
  const { path, manifestPath } = new LogFolder(engine.config);
  if (!fs.existsSync(manifestPath)) return;
  engine.log.notice(`The AOF in ${path} is not loaded, since appendonly is off. --appendonly yes loads it.`);
}

function whereDataLives(engine: Engine, folder: LogFolder | undefined): string {
  const { path } = engine.service(DumpFile);
  if (folder !== undefined) return `Data lives in ${folder.path}, where every write is logged.`;
  if (engine.settings.save.length > 0) return `Data lives in ${path}, saved at the save points and on shutdown.`;
  return `Data lives in memory only. SAVE writes it to ${path}.`;
}

function whatWasLoaded({ store }: Engine, { keysExpired }: Load, source: string, milliseconds: number): string {
  const keys = store.databases.reduce((sum, db) => sum + db.size, 0);
  const expired = keysExpired > 0 ? ` (${keysExpired} more had expired)` : '';
  return `Loaded ${keys} ${keys === 1 ? 'key' : 'keys'}${expired} from ${source} in ${Math.ceil(milliseconds)} ms.`;
}
