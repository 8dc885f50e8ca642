import { command } from '../../engine/command.ts';
import { keyRange } from '../../engine/key-specs.ts';
import { LcsOptions, replyWithLcs, stringsAt } from './subsequence.ts';

export const lcs = command({
  syntax: 'LCS key1 key2 [LEN] [IDX] [MINMATCHLEN min-match-len] [WITHMATCHLEN]',
  summary: 'Finds the longest sequence of bytes that two strings both hold in order.',
  since: '7.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: [keyRange(1, 1, 1, 'RO', 'access')],
  run(call, args) {
    const strings = stringsAt(call, args.take(2));
    const options = new LcsOptions();
    while (!args.isDone) options.read(args);
    replyWithLcs(call, strings, options);
  },
});
