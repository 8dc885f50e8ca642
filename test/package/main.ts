// The package as its users get it, in a folder outside the checkout: `npm run test:package`. It needs git and the npm
// registry. The tarball holds the working tree, and the git URL the last commit.
import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, before, describe, it } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import spawn from 'cross-spawn';
import { build as esbuild } from 'esbuild';
import { build as rolldown } from 'rolldown';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** A program that has not ended by itself after this long counts as hung. */
const PATIENCE_MS = 600_000;
const scratch = mkdtempSync(join(tmpdir(), 'resplica-package-'));
const tarball = join(scratch, 'resplica.tgz');

/** Gives the program's exit code, and all that it printed. */
async function outcomeOf(cwd, program, args) {
  const child = spawn(program, args, { cwd, timeout: PATIENCE_MS, env: { ...process.env, NO_COLOR: '1' } });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, printed: stdout + stderr };
}

async function run(cwd, program, ...args): Promise<string> {
  const { code, printed } = await outcomeOf(cwd, program, args);
  assert.equal(code, 0, `${program} ${args.join(' ')}\n${printed}`);
  return printed;
}

async function installed(source, name, ...packages) {
  const folder = join(scratch, name);
  cpSync(join(ROOT, source), folder, { recursive: true });
  await run(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...packages);
  return folder;
}

function blocksOfManual(language) {
  const manual = readFileSync(join(ROOT, 'docs/testing.md'), 'utf8');
  const blocks = [...manual.matchAll(/^```(\w+)\n(.*?)^```/gms)].filter((match) => match[1] === language);
  assert.ok(blocks.length > 0, `the manual has no ${language} example`);
  // A block that begins with a file's name is a configuration.
  return blocks.flatMap(([, , code]) => (/^\/\/ \w+\.config\.js/.test(code) ? [] : code)).join('\n');
}

/** Runs a test runner over files of which one is meant to fail, and gives what it printed. */
async function withOneFailure(folder, command) {
  const [program, ...args] = command.split(' ');
  const { code, printed } = await outcomeOf(folder, program, args);
  assert.equal(code, 1, printed);
  for (const line of ["lines' -> 2", "INCR jobs -> error 'WRONGTYPE", "jobs: [ 'a',"]) {
    assert.ok(printed.includes(line), printed);
  }
  assert.doesNotMatch(printed, /hunter2|SET unrelated/);
  return printed;
}

describe('the package', { concurrency: true }, () => {
  before(async () => {
    await run(ROOT, 'npm', 'pack', '--pack-destination', scratch);
    const { name, version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    renameSync(join(scratch, `${name}-${version}.tgz`), tarball);
  });
  after(() => rmSync(scratch, { recursive: true }));

  for (const [name, source] of Object.entries({ tarball, git: `git+${pathToFileURL(ROOT)}` })) {
    it(`serves through import, require and the command, with its types, when installed from ${name}`, async () => {
      const folder = await installed('test/package/consumer', name, source);
      cpSync(join(folder, 'use.mts'), join(folder, 'use.cts'));
      await run(folder, join(ROOT, 'node_modules/.bin/tsc'), '--typeRoots', join(ROOT, 'node_modules/@types'));
      for (const file of ['out/use.mjs', 'out/use.cjs']) assert.match(await run(folder, 'node', file), /^served\n/);
      const ping = ['resplica', 'cli', 'PING'];
      assert.match(await run(folder, 'npx', '--no', 'resplica', 'run', '--', ...ping), /^PONG\n/);
    });
  }

  it('runs without node_modules once esbuild or Rolldown has bundled it', async () => {
    const input = join(await installed('test/package/consumer', 'bundled', tarball), 'bundled.mjs');
    const byEsbuild =
      (format, js = '') =>
      (outfile) =>
        esbuild({ entryPoints: [input], bundle: true, platform: 'node', format, banner: { js }, outfile });
    const byRolldown = (format) => (file) => rolldown({ input, platform: 'node', output: { format, file } });
    const withRequire = "import { createRequire as make } from 'node:module'; const require = make(import.meta.url);";
    for (const [name, bundle, ...args] of [
      ['esbuild.cjs', byEsbuild('cjs'), '--migrate'],
      ['esbuild.mjs', byEsbuild('esm')],
      // MIGRATE uses redis-parser, which like any CommonJS package that requires Node's modules needs this banner.
      ['esbuild-banner.mjs', byEsbuild('esm', withRequire), '--migrate'],
      ['rolldown.cjs', byRolldown('cjs'), '--migrate'],
      ['rolldown.mjs', byRolldown('esm'), '--migrate'],
    ]) {
      await bundle(join(scratch, name));
      assert.equal(await run(scratch, 'node', name, ...args), 'served\n', name);
    }
  });

  it('has a module that bundles for a browser, with types that need none of Node, and the playground', async () => {
    const folder = await installed('test/package/browser', 'browser', tarball);
    await run(folder, join(ROOT, 'node_modules/.bin/tsc'));
    const outfile = join(scratch, 'browser.mjs');
    await esbuild({ entryPoints: [join(folder, 'use.ts')], bundle: true, platform: 'browser', format: 'esm', outfile });
    assert.equal(await run(scratch, 'node', outfile), 'served\n');
    await run(folder, 'npx', '--no', 'resplica', 'playground');
    assert.match(readFileSync(join(folder, 'playground.html'), 'utf8'), /A leaderboard/);
  });

  it('works in Jest', async () => {
    const folder = await installed('test/examples/jest', 'jest');
    const printed = await run(folder, 'npm', 'test');
    assert.match(printed, /Test Suites: 2 passed/);
    // Jest ends a worker that hangs, and only says so.
    assert.doesNotMatch(printed, /failed to exit|did not exit/);
  });

  it('works in node:test', async () => {
    assert.match(await run(await installed('test/examples/node-test', 'node-test'), 'npm', 'test'), /pass 3\n/);
  });

  it('works in Vitest, and as docs/testing.md shows', async () => {
    const folder = await installed('test/examples/vitest', 'vitest');
    writeFileSync(join(folder, 'manual.test.js'), blocksOfManual('js'));
    assert.match(await run(folder, 'npm', 'test'), /Test Files +2 passed/);
    for (const line of blocksOfManual('sh').match(/.+/g)) await promisify(exec)(line, { cwd: folder });
  });

  it('resets, reports and closes alike under each runner', async () => {
    const folder = await installed('test/package/runners', 'runners');
    assert.match(await withOneFailure(folder, 'npx --no -- jest --runInBand'), /Test Suites: 1 failed, 7 passed/);
    for (const flag of ['--isolate', '--no-isolate']) {
      const printed = await withOneFailure(folder, `npx --no -- vitest run --maxWorkers=1 ${flag}`);
      assert.match(printed, /Test Files +1 failed \| 5 passed/);
    }
    const files = readdirSync(folder, { recursive: true })
      .filter((path) => /^(node-test|shared)\b.*\.test\./.test(path))
      .sort()
      .join(' ');
    const printed = await withOneFailure(folder, `node --import resplica/node-test --test ${files}`);
    assert.match(printed, /pass 22\n. fail 1\n/);
  });
});
