/** What stands in for each call that a browser cannot make. */

export const NO_FILES = 'This needs a file, and resplica has none in a browser';
export const NO_SOCKETS = 'This needs a socket, and resplica has none in a browser';

export function noFiles(): never {
  throw new Error(NO_FILES);
}

export function noSockets(): never {
  throw new Error(NO_SOCKETS);
}
