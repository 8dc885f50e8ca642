// Runs one unit of a Tcl suite against a fresh server, and reads the outcome of each test from what the suite prints.
import { execFile } from 'node:child_process';
import { startProcess } from '../../support/redis-process.ts';

const SILENCE_SECONDS = 40;
const MOST_HANGS = 5;
/** The suite's own processes meet this far below its base port. */
const MEETING_OFFSET = 32;
export const PORTS_PER_UNIT = 4;
const DIRECTIVES = { 'enable-debug-command': 'yes', 'enable-protected-configs': 'yes', 'enable-module-command': 'yes' };

export function suite(copy, ...flags) {
  const options = { cwd: copy, env: { ...process.env, TERM: 'dumb' }, encoding: 'latin1', maxBuffer: 2 ** 28 };
  // It exits with 1 if any test fails, which is an outcome like another.
  return new Promise((resolve, reject) => {
    execFile('tclsh', ['tests/test_helper.tcl', ...flags], options, (error, output) =>
      typeof error?.code === 'string' ? reject(error) : resolve(output),
    );
  });
}

/** `{ passed, failed, hung, output }`. A test that hangs has failed, and the unit starts again without it. */
export async function runUnit(copy, unit, command, port, skipped = []) {
  const hung = [];
  for (;;) {
    const server = await startProcess(command, { ...DIRECTIVES, port });
    const output = await suite(
      copy,
      ...['--host', '127.0.0.1', '--port', port, '--baseport', port + 1 + MEETING_OFFSET, '--portcount', PORTS_PER_UNIT],
      ...['--single', unit, '--durable', '--dont-clean', '--dont-pre-clean', '--timeout', SILENCE_SECONDS],
      ...[...skipped, ...hung].flatMap((name) => ['--skiptest', name]),
    ).finally(server.close);
    const hanging = /^sock\w+ => \(IN PROGRESS\) (.*)$/m.exec(output)?.[1];
    if (hanging === undefined || hung.length === MOST_HANGS) {
      const failed = [...namesIn(output, /^\[err\]: (.*?) in tests\/\S+$/gm), ...hung];
      return { passed: namesIn(output, /^\[ok\]: (.*?)(?: \(\d+ ms\))?$/gm), failed, hung, output };
    }
    hung.push(hanging);
  }
}

function namesIn(output, pattern) {
  return [...output.matchAll(pattern)].map((match) => match[1]);
}
