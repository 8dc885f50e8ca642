export { encodeAll, RdbEncoder } from './encoder.ts';
