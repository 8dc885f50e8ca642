export { Shutdown } from '../../engine/shutdown.ts';
