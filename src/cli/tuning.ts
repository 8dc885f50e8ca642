import { setFlagsFromString } from 'node:v8';

/**
 * Almost nothing on the heap outlives its command, so a young generation that grew would add 30 MB to the process and
 * no speed. The setting holds for the whole process, which is why an embedded server leaves it be.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}
