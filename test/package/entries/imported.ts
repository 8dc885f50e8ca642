// An entry point that is built as an ES module, and imports a package.
import Denque from 'denque';

export { default as isServer } from './required.ts';

export const hasEmptyQueue = new Denque().isEmpty();
