/** Settings of V8 that suit a server. They hold for the whole process, so an embedded server leaves them be. */
import { setFlagsFromString } from 'node:v8';

const FLAGS: readonly string[] = [
  // A command is many small functions. With room to inline them all, V8 also makes few of their objects.
  '--max-inlined-bytecode-size-cumulative=4000',
  '--max-inlined-bytecode-size-absolute=10000',
  // Almost nothing outlives its command, so a larger young generation would only add 30 MB to the process.
  '--semi-space-growth-factor=1',
];

export function tuneForServing(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}
