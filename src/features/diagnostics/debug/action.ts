import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import type { Slice } from '../../../util/bytes/slice.ts';

/** One thing that DEBUG can do. To COMMAND and to the statistics, they are all the one command, as in Redis. */
export interface Action {
  /** Its name and its arguments. */
  readonly syntax: string;
  readonly summary: string;
  /** The fewest and the most arguments. */
  readonly takes: readonly [number, number];
  /** If it writes no reply, the reply is OK. */
  run(call: Call, args: Args): void;
}

/** A switch is read as C would: anything but a number other than zero is off. */
export function isOn(word: Slice): boolean {
  return Boolean(Number.parseInt(word.toString(), 10));
}
