export { RefusalLog } from './refusal-log.ts';
