import './library.mjs';
import './command.mjs';
import './persistence.mjs';
import { IS_WINDOWS, runChecks } from './support.mjs';

if (IS_WINDOWS) await import('./windows.mjs');

const { passed, failed } = await runChecks(new RegExp(process.argv[2] ?? ''));
const runtime = ['bun', 'deno', 'node'].find((name) => name in process.versions);
console.log(
  `${passed} checks passed and ${failed} failed on ${runtime} ${process.versions[runtime]} for ${process.platform}`,
);
// After a pass, the process must end by itself: nothing may be left running.
if (failed > 0) process.exit(1);
