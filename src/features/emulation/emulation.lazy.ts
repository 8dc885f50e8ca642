export { emulate } from './index.ts';
