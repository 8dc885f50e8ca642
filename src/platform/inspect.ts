/** Looking at the values that a caller passes in. */
import { inspect as inspectInFull, types } from 'node:util';

export const inspect: (value: unknown) => string = inspectInFull;

/** Unlike `instanceof`, it also knows an array from another realm, such as Jest's sandbox. */
export const isUint8Array: (value: unknown) => value is Uint8Array = types.isUint8Array;
