import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Config } from '../../../src/config/config.ts';
import { rewritten } from '../../../src/config/rewrite.ts';
import { EmbeddedClient } from '../../../src/embedded/client.ts';
import { aclFileText, readAclFile } from '../../../src/features/acl/sources.ts';
import { Users } from '../../../src/features/acl/users.ts';
import { startServer } from '../../../src/index.ts';
import { Server } from '../../../src/server.ts';
import { folderWith } from '../../support/files.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { rawClient, testServer } from '../../support/server.ts';

const FILE = '# The team\n\nuser ann on nopass ~café:* +get (%R~b +strlen)\n';
const USERS = [
  'user ann on nopass sanitize-payload ~café:* resetchannels -@all +get (%R~b resetchannels -@all +strlen)',
  'user default on nopass sanitize-payload ~* &* +@all',
];

async function serverWith(content, more = {}) {
  const dir = folderWith({ 'users.acl': content });
  const server = await testServer({ config: { dir, aclfile: 'users.acl', ...more } });
  return { server, dir, path: join(dir, 'users.acl') };
}

/** For tests that look at the engine. */
async function withEngine(directives, work) {
  const server = new Server(new Config({ port: 0, ...directives }));
  await server.start();
  const client = new EmbeddedClient(server.engine);
  try {
    await work(server.engine, (...words) => client.call(words, 'text'));
  } finally {
    await server.stop();
  }
}

describe('the ACL file', () => {
  it.each([
    ['plain', FILE],
    ['with CRLF and a BOM', `\ufeff${FILE.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', Buffer.from(`\ufeff${FILE}`, 'utf16le')],
    ['aligned, without a last newline', `  ${FILE.trimEnd().replaceAll(' ', ' \t ')}`],
  ])('loads %s', async (_, content) => {
    const { server } = await serverWith(content);
    expect(await server.call('ACL', 'LIST')).toEqual(USERS);
  });

  it.each([
    ['user bob +nope', "Error in applying operation '+nope': Unknown command"],
    ['user bob on hunter2', 'Syntax error in rule 2'],
    ['user bob <hunter2', 'The password you are trying to remove'],
    ['user bob (+nope >hunter2)', "Error in applying operation '(+nope >(redacted)'"],
    ['user bob (+get', 'Unmatched parenthesis'],
    ['user bob on # the intern', 'A comment needs a line of its own'],
    ['user ann', "Duplicate user 'ann'"],
    ['hunter2', 'The line should start with user'],
    [
      'user\u00a0bob',
      'The line should start with user keyword followed by the username (the line has a non-breaking space)',
    ],
  ])('is refused whole for `%s`, with the line and the cause and no password', async (line, cause) => {
    const { server, dir, path } = await serverWith(FILE);
    writeFileSync(path, `user ann off\n${line}\n`);
    for (const attempt of [() => server.call('ACL', 'LOAD'), () => startServer({ config: { dir, aclfile: path } })]) {
      const { message } = await attempt().catch((error) => error);
      expect(message).toContain(`users.acl:2: ${cause}`);
      expect(message).not.toContain('hunter2');
    }
    expect(await server.call('ACL', 'LIST')).toEqual(USERS);
  });

  it('keeps the connections of the users that are still in it', async () => {
    const { server, path } = await serverWith('user ann on nopass +ping\nuser bob on nopass');
    const [ann, bob] = [await rawClient(server), await rawClient(server)];
    await ann.call('AUTH', 'ann', '');
    await bob.call('AUTH', 'bob', '');
    writeFileSync(path, 'user ann on nopass +echo');
    await server.call('ACL', 'LOAD');
    await bob.closed;
    expect(await ann.call('PING')).toMatch(/^-NOPERM/);
  });

  it('leaves requirepass in force if it does not mention the default user', async () => {
    const { server } = await serverWith(FILE, { requirepass: 'pw' });
    await server.call('ACL', 'LOAD');
    expect(await (await rawClient(server)).call('PING')).toMatch(/^-NOAUTH/);
  });

  it('is saved with hashes for passwords, and a failure to save is reported', async () => {
    const { server, dir, path } = await serverWith('user ann on >hunter2');
    await server.call('ACL', 'SAVE');
    expect(readFileSync(path, 'utf8')).toMatch(/^user ann on sanitize-payload #f52fbd32\w{56} resetchannels -@all\n/);
    rmSync(dir, { recursive: true });
    await expect(server.call('ACL', 'SAVE')).rejects.toThrow('error trying to save');
    await expect(server.call('ACL', 'LOAD')).rejects.toThrow('ENOENT');
  });
});

describe('user lines', () => {
  it.each([
    [{ user: 'ann on hunter2' }, 'config: Error in user declaration: Syntax error in rule 2'],
    [{ user: ['ann', 'ann'] }, "Duplicate user 'ann'"],
    [{ user: 'ann', aclfile: 'users.acl' }, 'not both'],
  ])('stop the start for %j', async (config, message) => {
    await expect(startServer({ config })).rejects.toThrow(message);
  });

  it('are brought up to date by CONFIG REWRITE', () =>
    withEngine({ user: 'bob on' }, async ({ config }, call) => {
      await call('ACL', 'DELUSER', 'bob');
      await call('ACL', 'SETUSER', 'ann', '~a"b', '(+get)');
      expect(rewritten(config, ['user bob on']).match(/^user .*/gm)).toEqual([
        'user ann off sanitize-payload "~a\\"b" resetchannels -@all (resetchannels -@all +get)',
      ]);
    }));
});

it('a refused rule is quoted without its password', async () => {
  const server = await testServer();
  for (const rule of ['<hunter2', '(+get >hunter2)', '(>hunter2']) {
    await expect(server.call('ACL', 'SETUSER', 'ann', rule)).rejects.toThrow(/'[^']*[<>]\(redacted\)'/);
  }
});

describe('fuzzing', () => {
  const scrap = fc.constantFrom(...'()"\'\\|*~%&+-@#!<> \t\n\0aRWà', 'get', 'all', 'config', 'user ');
  const scraps = fc.array(scrap, { maxLength: 3 }).map((parts) => parts.join(''));
  const start = fc.constantFrom('~', '%R~', '%W~', '&', '>', '+get|', '+config', '-@read', '+@all', 'on', 'reset', '');
  const simple = fc.tuple(start, fc.oneof(fc.constantFrom('', '*'), scraps)).map((parts) => parts.join(''));
  const selector = fc.array(simple, { maxLength: 3 }).map((rules) => `(${rules.join(' ')})`);
  const rules = fc.array(fc.oneof(simple, simple, selector), { maxLength: 12 });
  const inFolder = (work) => {
    const dir = folderWith({ 'users.acl': '' });
    return withEngine({ dir, aclfile: 'users.acl' }, (engine, call) => work(engine, call, join(dir, 'users.acl')));
  };

  it('a rule is refused and changes nothing, or gives a user that saves and loads', { timeout: FUZZ_TIMEOUT }, () =>
    inFolder((engine, call, path) => {
      const saved = () => aclFileText(engine.service(Users).all);
      return fuzz(
        fc.asyncProperty(fc.constantFrom('ann', '', '#', '(à'), rules, async (name, list) => {
          await call('ACL', 'DELUSER', name);
          for (const rule of list) {
            const before = saved();
            await call('ACL', 'SETUSER', name, 'off', rule).catch((error) => {
              expect(error.message).toMatch(/^ERR (Error in ACL SETUSER modifier|Unmatched parenthesis)/);
              expect(saved()).toBe(before);
            });
          }
          writeFileSync(path, saved(), 'latin1');
          expect(aclFileText(readAclFile(engine))).toBe(saved());
        }),
        100,
      );
    }),
  );

  it('any file gives users, or a message that names a line', { timeout: FUZZ_TIMEOUT }, () =>
    inFolder((engine, _, path) =>
      fuzz(
        fc.property(
          fc.oneof(
            rules.map((list) => `user ${list.join(' ')}`),
            fc.uint8Array(),
          ),
          (content) => {
            writeFileSync(path, content);
            const result = readAclFile(engine);
            expect(Array.isArray(result) || /users\.acl:\d+: \w/.test(result)).toBe(true);
          },
        ),
      ),
    ),
  );
});
