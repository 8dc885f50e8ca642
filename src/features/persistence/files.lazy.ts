/** What only a server that reads or writes files needs. */
export { AofClaim } from './aof-claim.ts';
export { BackgroundWrite, writeDataset } from './dataset-file.ts';
export { Load } from './load.ts';
export { FileInUse, Locks } from './locks.ts';
export { PartType } from './manifest.ts';
export { lineageOfDump } from './provenance.ts';
export { loadAtStart } from './start-up.ts';
