export { startThread } from './server.ts';
