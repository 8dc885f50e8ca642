export { Faults } from './faults.ts';
export { DataSnapshot, emptyData, loadFile } from './snapshots.ts';
