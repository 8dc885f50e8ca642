import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { folderWith } from '../support/files.ts';

function check(files) {
  const root = folderWith(files);
  const { status, stdout } = spawnSync(process.execPath, ['.tools/check-layers.mjs', root], { encoding: 'utf8' });
  return { status, lines: stdout.replaceAll(`${root}/`, '').trim().split('\n').sort() };
}

test('the layer check names each kind of fault, and fails', () => {
  const cases = [
    ['store/up.ts', "import type {\n  A,\n} from '../engine/a.ts';", 'must not import from engine'],
    ['config/sibling.ts', "export * from '../protocol/a.ts';", 'must not import from protocol'],
    ['features/acl/a.ts', "import '../net/a.ts';", 'must not import from features/net'],
    ['features/net/a.ts', "import('../../modules/json/a.ts');", 'must not import from modules/json'],
    ['modules/json/a.ts', "import '../search/a.ts';", 'must not import from modules/search'],
    ['embedded/face.ts', "import '../jest.ts';", 'must not import from entry points'],
    ['engine/fs.ts', "import { a } from 'node:fs';", 'must reach node:fs through platform'],
    ['engine/bare.ts', "import a from 'path';", 'must reach path through platform'],
    ['engine/lazy.ts', "import { a } from '../platform/builtins.ts';", "must not load Node's modules itself"],
    ['engine/pid.ts', 'export const { pid } = process;', 'must not use the global process'],
    ['engine/env.ts', 'export const { env } = globalThis.process;', 'must not use the global process'],
    ['engine/timer.ts', 'setTimeout(() => {}, 1);', 'must not use the global setTimeout'],
    ['engine/type.ts', 'export type T = NodeJS.Timeout;', 'must not use the types of NodeJS'],
    ['stray/a.ts', '', 'is in no layer'],
  ];
  expect(check(Object.fromEntries(cases))).toEqual({
    status: 1,
    lines: cases.map(([file, , fault]) => `${file} ${fault}`).sort(),
  });
});

test('the layer check accepts what the layout allows', () => {
  const files = {
    'platform/host.ts': "import 'node:os';\nexport const { pid } = process;",
    'engine/a.ts': "import { setTimeout } from '../util/clock.ts';\n// Ends the process.\nsetTimeout(a.process, 1);",
    'util/flag.ts': 'export const { flag } = globalThis;',
    'util/version.ts': "import manifest from '../../package.json';",
    'modules/search/a.ts': "import '../json/a.ts';\nimport '../vector-sets/a.ts';",
    'embedded/runners/a.ts': "import 'node:worker_threads';",
    'cli/a.ts': "import '../inspector/a.ts';",
    'jest.ts': "import './index.ts';\nimport './embedded/server.ts';\nprocess.env.A = '1';",
  };
  expect(check(files)).toEqual({ status: 0, lines: ['The layers are in order.'] });
});
