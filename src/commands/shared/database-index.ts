import { integerIn } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import type { Database } from '../../store/database.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';

const OUT_OF_RANGE = new ReplyError('ERR DB index is out of range');

export function databaseIndexOf(word: Slice, error?: ReplyError): number {
  return integerIn(word, -(2 ** 31), 2 ** 31 - 1, error);
}

export function databaseAt({ engine }: Call, index: number): Database {
  if (index < 0 || index >= engine.store.databases.length) throw OUT_OF_RANGE;
  return engine.store.databases[index];
}

/** A cluster has only database 0. */
export function refuseInCluster({ engine }: Call, action: string): void {
  if (engine.settings['cluster-enabled']) throw new ReplyError(`ERR ${action} is not allowed in cluster mode`);
}
