/** Of the files that have no browser form, only http.ts loads a module of Node. */
export { noSockets as loadBuiltin } from './missing.ts';
