import { setFlagsFromString } from 'node:v8';

/**
 * Almost nothing on the heap outlives its command. So a young generation that grew would add 30 MB to the process for
 * little speed, and one thread collects it sooner than it could wake others to help. These settings hold for the whole
 * process, which is why an embedded server leaves them be.
 */
export function tuneHeap(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--no-parallel-scavenge');
}
