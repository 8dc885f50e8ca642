import { command } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { requireFiles } from '../../util/browser-limits.ts';
import { messageOf } from '../../util/errors.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Aof } from './aof.ts';
import { DumpFile } from './dump-file.ts';
import { PersistenceOnDemand } from './on-demand.ts';

const ALREADY_SAVING = new ReplyError('ERR Background save already in progress');

export const save = command({
  syntax: 'SAVE',
  summary: 'Writes the dump file, while every client waits.',
  since: '1.0.0',
  arity: 1,
  flags: ['admin', 'noscript', 'no_async_loading', 'no_multi'],
  run({ engine, reply }) {
    requireDisk(engine);
    const dump = engine.service(DumpFile);
    if (dump.background !== undefined) throw ALREADY_SAVING;
    logFailure(engine, 'ERR', () => dump.save());
    reply.ok();
  },
});

export const bgsave = command({
  syntax: 'BGSAVE [SCHEDULE]',
  summary: 'Writes the dump file in the background, with the data as it is now.',
  since: '1.0.0',
  arity: -1,
  flags: ['admin', 'noscript', 'no_async_loading'],
  run({ engine, reply, parent }, args) {
    const mayWait = args.accept('SCHEDULE') || parent !== undefined;
    args.end();
    requireDisk(engine);
    const dump = engine.service(DumpFile);
    const isRewriting = engine.service(Aof).rewrite !== undefined;
    if (dump.background?.hasBegun) throw ALREADY_SAVING;
    if (isRewriting && !mayWait) {
      throw new ReplyError(
        "ERR Another child process is active (AOF?): can't BGSAVE right now. " +
          'Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.',
      );
    }
    if (dump.background === undefined) dump.saveInBackground();
    reply.status(`Background saving ${isRewriting || parent !== undefined ? 'scheduled' : 'started'}`);
  },
});

export const lastsave = command({
  syntax: 'LASTSAVE',
  summary: 'Gives the time of the latest successful save, in seconds since 1970.',
  since: '1.0.0',
  arity: 1,
  flags: ['loading', 'stale', 'fast'],
  categories: ['admin', 'dangerous'],
  tips: ['nondeterministic_output'],
  run({ engine, reply }) {
    reply.integer(Math.floor(engine.service(DumpFile).savedAt / 1000));
  },
});

export const bgrewriteaof = command({
  syntax: 'BGREWRITEAOF',
  summary: 'Replaces the append-only file, in the background, by the shortest one that gives the same data.',
  since: '1.0.0',
  arity: 1,
  flags: ['admin', 'noscript', 'no_async_loading'],
  run({ engine, reply, parent }) {
    requireDisk(engine);
    const aof = engine.service(Aof);
    const mustWait = engine.service(DumpFile).background !== undefined || parent !== undefined;
    if (aof.rewrite === undefined) {
      const error = "ERR Can't execute an AOF background rewriting. Please check the server logs for more information.";
      logFailure(engine, error, () => aof.rewriteInBackground());
    } else if (aof.rewrite.hasBegun || !mustWait) {
      throw new ReplyError('ERR Background append only file rewriting already in progress');
    }
    reply.status(`Background append only file rewriting ${mustWait ? 'scheduled' : 'started'}`);
  },
});

function requireDisk(engine: Engine): void {
  requireFiles();
  logFailure(engine, 'ERR', () => engine.service(PersistenceOnDemand).demand().findFolder());
}

/** The cause names paths, so it goes to the server log and not to the client. */
function logFailure(engine: Engine, errorText: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    engine.log.warning(messageOf(error));
    throw new ReplyError(errorText);
  }
}
