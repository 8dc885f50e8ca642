export { decodeAuxRecord, encodeAuxRecord } from './aux-record.ts';
export { encodeAll, RdbEncoder } from './encoder.ts';
export { RdbError } from './format.ts';
