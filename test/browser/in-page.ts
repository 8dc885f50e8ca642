// The entry point of a bundle for the tests that compare raw replies.
export { startServer } from '../../src/browser.ts';
export { replay } from './exchange.ts';
