import { describe, expect, it } from 'vitest';
import { testServer } from '../support/server.ts';
import { caseFiles, play, readCases } from './cases.ts';

for (const name of caseFiles()) {
  describe(name, () => {
    for (const each of readCases(name)) {
      it(each.title, async () => {
        expect(await play(each, (await testServer()).port)).toEqual(each.lines);
      });
    }
  });
}
