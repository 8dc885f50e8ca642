import { expect, test } from 'vitest';
import { Guards } from '../../src/engine/guards.ts';
import { ReplyError } from '../../src/util/reply-error.ts';

function refusing(...names) {
  const guards = new Guards();
  for (const name of names) guards.set(name, () => new ReplyError(name));
  return guards;
}

test('a checkpoint asks only the guards that declare it', () => {
  const guards = refusing('pause', 'cluster');
  expect(guards.refusalAt('exec', {})).toBeUndefined();
  expect(guards.refusalAt('wake', {}).text).toBe('cluster');
});

test("a script's write meets the guards in another order than a request does", () => {
  const guards = refusing('replicas', 'readonly', 'disk');
  expect(guards.checkAll({}).text).toBe('disk');
  expect(guards.refusalAt('scriptWrite', {}).text).toBe('readonly');
});

test('a checkpoint follows guards that are installed and removed after its first use', () => {
  const guards = refusing('cluster');
  expect(guards.refusalAt('wake', {}).text).toBe('cluster');
  guards.set('acl', () => new ReplyError('acl'));
  expect(guards.refusalAt('wake', {}).text).toBe('acl');
  guards.set('acl', undefined);
  expect(guards.refusalAt('wake', {}).text).toBe('cluster');
});
