import { expect, test } from 'vitest';
import { rawClient } from '../../../support/server.ts';
import { commandLine, numbered } from '../support.ts';

test('an estimate is never too low, and rarely higher than the stated error', async () => {
  const { run } = await commandLine();
  await run('CMS.INITBYPROB s 0.01 0.01');
  const items = numbered(1000);
  await run('CMS.INCRBY s', ...items.flatMap((item, i) => [item, i]));
  expect(await run('CMS.INFO s')).toEqual(['width', 200, 'depth', 7, 'count', 499_500]);
  const excess = (await run('CMS.QUERY s', ...items)).map((estimate, i) => estimate - i);
  expect(Math.min(...excess)).toBeGreaterThanOrEqual(0);
  expect(excess.filter((each) => each > 4995).length).toBeLessThanOrEqual(10);
});

test('a bad increment changes nothing, and a full counter stays full', async () => {
  const { server, run } = await commandLine();
  await run('CMS.INITBYDIM s 100 2');
  await expect(run('CMS.INCRBY s a 1 b -1')).rejects.toThrow('CMS: Number cannot be negative');
  const client = await rawClient(server);
  expect(await client.call('CMS.INCRBY', 's', 'b', 2 ** 32, 'a', 2)).toBe('*2\r\n-CMS: INCRBY overflow\r\n:2\r\n');
  expect(await run('CMS.QUERY s b')).toEqual([2 ** 32 - 1]);
});

test('a merge weighs its sources, may read its destination, and changes nothing if it overflows', async () => {
  const { run } = await commandLine();
  for (const line of ['INITBYDIM a 50 2', 'INITBYDIM b 50 2', 'INCRBY a x 5', 'INCRBY b x 1 y 2'])
    await run(`CMS.${line}`);
  await run('CMS.MERGE a 2 a b WEIGHTS 2 3');
  await expect(run('CMS.MERGE a 2 a b WEIGHTS 1 -4')).rejects.toThrow('CMS: MERGE overflow');
  expect(await run('CMS.QUERY a x y')).toEqual([13, 6]);
});

test('a merge cannot read a sketch that the ACL hides', async () => {
  const { run } = await commandLine();
  await run('ACL SETUSER guest on nopass +@all ~mine*');
  expect(await run('ACL DRYRUN guest CMS.MERGE mine 1 mine2 WEIGHTS 2')).toBe('OK');
  expect(await run('ACL DRYRUN guest CMS.MERGE mine 1 secret')).toContain("'secret' key");
});
