/** Replication's part of INFO's statistics. */
export class Counters {
  fullSyncs = 0;
  partialSyncs = 0;
  refusedPartialSyncs = 0;
  /** The commands of a primary that could not be applied. */
  failedCommands = 0;

  reset(): void {
    Object.assign(this, new Counters());
  }
}
