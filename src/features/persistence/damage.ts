import { messageOf } from '../../util/errors.ts';

/** Why a file cannot be loaded, in words for whoever has to deal with it. */
export function cannotLoad(path: string, error: unknown): Error {
  const { offset } = error as { offset?: number };
  const where = offset === undefined ? '' : ` at offset ${offset}`;
  return new Error(`Cannot load ${path}${where}: ${messageOf(error)}. The file has been left as it is.`);
}

/** A fault in a manifest or in an AOF's commands. */
export class Damage extends Error {
  constructor(
    cause: string,
    readonly offset: number,
  ) {
    super(cause);
  }
}

/** A whole record that cannot be run. The file cannot be cut there, since part of its transaction may have run. */
export class FailedCommand extends Damage {}
