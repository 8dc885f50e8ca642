// Runs one unit of a Tcl suite against a fresh server, and reads the outcome of each test from what the suite prints.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { startProcess } from '../../support/redis-process.ts';

/** Longer than any test sleeps. */
const STILL_MS = 20_000;
const MOST_HANGS = 3;
/** The suite's own processes meet this far below its base port. */
const MEETING_OFFSET = 32;
export const PORTS_PER_UNIT = 4;
const DIRECTIVES = { 'enable-debug-command': 'yes', 'enable-protected-configs': 'yes', 'enable-module-command': 'yes' };

/** `{ output, hasHung }`. A slow test uses the processor, and one that waits for a reply that never comes does not. */
export async function suite(copy, ...flags) {
  const options = { cwd: copy, env: { ...process.env, TERM: 'dumb' }, detached: true };
  const child = spawn('tclsh', ['tests/test_helper.tcl', ...flags], options);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (bytes) => (output += bytes.toString('latin1')));
  let [progress, hasHung] = ['', false];
  const watchdog = setInterval(() => {
    const before = progress;
    progress = `${output.length} ${processorTime(/^\[ready\]: (\d+)/m.exec(output)?.[1] ?? child.pid)}`;
    hasHung = progress === before;
    if (hasHung) end();
  }, STILL_MS);
  // The whole group, since load generators can outlive a test that fails.
  const end = () => quietly(() => process.kill(-child.pid, 'SIGKILL'));
  child.on('exit', end);
  process.on('exit', end);
  await once(child, 'close');
  process.off('exit', end);
  clearInterval(watchdog);
  return { output, hasHung };
}

function processorTime(pid) {
  return quietly(() => readFileSync(`/proc/${pid}/stat`, 'latin1').split(' ').slice(13, 15).join());
}

/** For a process that may be gone. */
function quietly(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** `{ passed, failed, hung, output }`. A test that hangs has failed, and the unit starts again without it. */
export async function runUnit(copy, unit, command, port, skipped = []) {
  const hung = [];
  for (;;) {
    const server = await startProcess(command, { ...DIRECTIVES, port });
    const { output, hasHung } = await suite(
      copy,
      ...['--host', '127.0.0.1', '--port', port, '--baseport', port + 1 + MEETING_OFFSET],
      ...['--portcount', PORTS_PER_UNIT, '--single', unit, '--durable', '--dont-clean', '--dont-pre-clean'],
      ...[...skipped, ...hung].flatMap((name) => ['--skiptest', name]),
    ).finally(server.close);
    if (!hasHung || hung.length === MOST_HANGS) {
      const failed = [...namesIn(output, /^\[err\]: (.*?) in tests\/\S+$/gm), ...hung];
      return { passed: namesIn(output, /^\[ok\]: (.*?)(?: \(\d+ ms\))?$/gm), failed, hung, output };
    }
    hung.push(namesIn(output, /^\[testing\]: (.*)$/gm).at(-1));
  }
}

function namesIn(output, pattern) {
  return [...output.matchAll(pattern)].map((match) => match[1]);
}
