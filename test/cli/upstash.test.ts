import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../support/files.ts';
import { useProgram } from '../support/program.ts';
import { freePort } from '../support/redis-process.ts';

const resplica = useProgram();
const SAVED = '.resplica/upstash.conf';

/** Starts the plain command, checks that its variables work, kills it, and gives them. */
async function variablesPrinted(cwd, ...flags) {
  const { child, ended, prints } = resplica(['--port', await freePort(), '--emulate', 'upstash', ...flags], cwd);
  let output = '';
  child.stdout.on('data', (text) => {
    output += text;
  });
  await prints('Ready to accept connections');
  const variables = Object.fromEntries([...output.matchAll(/^(\w+)=(.*)$/gm)].map((match) => match.slice(1)));
  const { UPSTASH_REDIS_REST_URL: url, UPSTASH_REDIS_REST_TOKEN: token, ...vercel } = variables;
  expect(vercel).toEqual({ KV_REST_API_URL: url, KV_REST_API_TOKEN: token });
  expect(await (await fetch(`${url}/ping?_token=${token}`)).json()).toEqual({ result: 'PONG' });
  child.kill('SIGKILL');
  await ended;
  return { url, token, output };
}

test('the plain command keeps its URL and token, where only its user and not git sees them', async () => {
  const cwd = folderWith();
  const { url, token } = await variablesPrinted(cwd);
  expect(await variablesPrinted(cwd)).toMatchObject({ url, token });
  expect(readFileSync(join(cwd, '.resplica/.gitignore'), 'utf8')).toBe('*\n');
  if (process.platform !== 'win32') expect(statSync(join(cwd, SAVED)).mode & 0o777).toBe(0o600);

  const squatter = createServer().listen(Number(new URL(url).port), '127.0.0.1');
  onTestFinished(() => void squatter.close());
  writeFileSync(join(cwd, SAVED), `\ufeff${readFileSync(join(cwd, SAVED), 'utf8').replaceAll('\n', '\r\n')}`);
  const moved = await variablesPrinted(cwd);
  expect([moved.url === url, moved.token]).toEqual([false, token]);
});

test('a configured port and token are not saved', async () => {
  const [cwd, port] = [folderWith(), await freePort()];
  const printed = await variablesPrinted(cwd, '--http-port', port, '--http-token', 'mine');
  expect(printed).toMatchObject({ url: `http://127.0.0.1:${port}`, token: 'mine' });
  expect(existsSync(join(cwd, '.resplica'))).toBe(false);
});

test('it serves, with a warning, where it cannot save them', async () => {
  const { output } = await variablesPrinted(folderWith({ '.resplica': 'not a folder' }));
  expect(output).toContain('may have another URL and token');
});

test('resplica run gives the variables to its command, and writes nothing', async () => {
  const cwd = folderWith();
  const script = `const { UPSTASH_REDIS_REST_URL: url, KV_REST_API_TOKEN: token } = process.env;
    fetch(url + '/ping?_token=' + token).then((response) => response.text()).then(console.log)`;
  const ended = await resplica(['run', '--emulate', 'upstash', '--', process.execPath, '-e', script], cwd).ended;
  expect(ended).toMatchObject({ code: 0, stdout: '{"result":"PONG"}\n' });
  expect(existsSync(join(cwd, '.resplica'))).toBe(false);
});
