// Installs the packed package, and runs the checks in checks/ on each runtime that is named, or else on this Node:
//
//   npm run test:platforms -- [--node PATH]... [--bun PATH] [--deno PATH] [--wine NODE.EXE] [--only REGEXP]
//
// It needs the npm registry. With --wine, `wine` must be on the PATH, and WINEPREFIX must name a prepared prefix.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { closeSync, cpSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import spawn from 'cross-spawn';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PATIENCE_MS = 600_000;

const paths = { type: 'string', multiple: true, default: [] } as const;
const { values: given } = parseArgs({
  options: { node: paths, bun: paths, deno: paths, wine: paths, only: { type: 'string', default: '' } },
});
const named = [
  ...given.wine.map((path) => {
    const WINEPATH = `Z:${dirname(resolve(path)).replaceAll('/', '\\')}`;
    return {
      command: ['wine', resolve(path)],
      env: { WINEPATH, WINEDEBUG: '-all', npm_config_update_notifier: 'false' },
    };
  }),
  ...[...given.node, ...given.bun].map((path) => ({ command: [resolve(path)] })),
  ...given.deno.map((path) => ({ command: [resolve(path), 'run', '--allow-all'], env: { DENO_NO_UPDATE_CHECK: '1' } })),
];
const runtimes = named.length > 0 ? named : [{ command: [process.execPath] }];

// On Wine's drive Z a program sees Linux's /proc, which Windows lacks. The name has a space, as many on Windows do.
assert.ok(given.wine.length === 0 || process.env.WINEPREFIX, '--wine needs WINEPREFIX');
const app = mkdtempSync(join(given.wine.length > 0 ? join(process.env.WINEPREFIX, 'drive_c') : tmpdir(), 'an app-'));
let runs = 0;

/** Gives what the program printed, which goes through a file, since Node under Wine cannot write to a Unix pipe. */
async function run(cwd, [program, ...args], env = {}) {
  const log = join(app, `${++runs}.log`);
  const fd = openSync(log, 'a');
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', fd, fd],
    timeout: PATIENCE_MS,
  });
  const [code] = await once(child, 'exit').finally(() => closeSync(fd));
  assert.equal(code, 0, readFileSync(log, 'utf8'));
  return readFileSync(log, 'utf8');
}

describe('the installed package', { concurrency: 2 }, () => {
  before(async () => {
    await run(ROOT, ['npm', 'pack', '--pack-destination', app]);
    const tarball = readdirSync(app).find((name) => name.endsWith('.tgz'));
    cpSync(join(ROOT, 'test/platforms/checks'), app, { recursive: true });
    await run(app, ['npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', `./${tarball}`]);
  });
  after(() => rmSync(app, { recursive: true }));

  for (const { command, env } of runtimes) {
    it(`works on ${command.join(' ')}`, async (context) => {
      const printed = await run(app, [...command, 'main.mjs', given.only], env);
      const summary = /^[1-9]\d* checks passed.*/m.exec(printed);
      assert.ok(summary, printed);
      context.diagnostic(summary[0]);
    });
  }
});
