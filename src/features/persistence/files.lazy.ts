/** What only a server that reads or writes files needs. */

export { RdbLoader } from '../../rdb/loader.ts';
export {
  asidePath,
  freeTemporaryPath,
  removeTemporaryFiles,
  replaceFile,
  sampleOf,
  writeFully,
} from '../../util/files.ts';
export { FileHeld, isHeldExclusively } from '../../util/held-files.ts';
export { AofClaim } from './aof-claim.ts';
export { CommandEncoder } from './command-encoder.ts';
export { BackgroundWrite, writeDataset } from './dataset-file.ts';
export { Load } from './load.ts';
export { FileInUse, Locks } from './locks.ts';
export { PartType } from './manifest.ts';
export { lineageOfDump } from './provenance.ts';
export { loadAtStart } from './start-up.ts';
