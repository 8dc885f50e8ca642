export { asSentinel } from './index.ts';
