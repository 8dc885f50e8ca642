export { Shutdown } from './graceful-shutdown.ts';
