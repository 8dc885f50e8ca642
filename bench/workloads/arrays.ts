import { large, noise, small, times } from '../workload.ts';

const COUNT = 20_000;
const lines = (count) => times(count, (n) => `${n % 100 === 0 ? 'error' : 'info'}: request ${n} was served`);
const filled = (elements) => () => [['ARINSERT', 'a', ...elements()]];
const few = { given: filled(() => lines(10)) };
const many = { given: filled(() => lines(COUNT)) };
const integers = (count) => ({ given: filled(() => times(count, (n) => n * 7)) });
const decimals = { given: filled(() => times(1000, (n) => (noise(n) * 100).toFixed(2))) };
const anywhere = (i) => Math.floor(noise(i) * COUNT);
const hundred = lines(100);

export const workloads = [
  small('ARSET a 3 value', few),
  large((i) => ['ARSET', 'a', anywhere(i), ...hundred], many),
  small('ARMSET a 1 one 5 five', few),
  large((i) => ['ARMSET', 'a', ...hundred.flatMap((line, n) => [anywhere(i * 100 + n), line])], many),
  small('ARINSERT a value:#', { before: ['ARSEEK a 0'] }),
  large(['ARINSERT', 'a', ...hundred], { before: ['ARSEEK a 0'] }),
  small('ARRING a 10 value:#', few),
  large(['ARRING', 'a', COUNT, ...hundred], many),
  small('ARGET a 3', few),
  large((i) => ['ARGET', 'a', anywhere(i)], many),
  small('ARMGET a 1 3 5', few),
  large((i) => ['ARMGET', 'a', ...times(100, (n) => anywhere(i * 100 + n))], many),
  small('ARGETRANGE a 0 9', few),
  large('ARGETRANGE a 4000 4999', many),
  small('ARSCAN a 0 9', few),
  large('ARSCAN a 4000 4999', many),
  small('ARLASTITEMS a 5', few),
  large('ARLASTITEMS a 1000', many),
  small('ARDEL a #', { before: ['ARSET a # value'] }),
  large((i) => ['ARDEL', 'a', ...times(100, (n) => i * 100 + n)], {
    before: (i) => [['ARSET', 'a', i * 100, ...hundred]],
  }),
  small('ARDELRANGE a #0 #9', { before: (i) => [['ARSET', 'a', i * 10, 'x', 'y', 'z']] }),
  large('ARDELRANGE a #00 #99', { before: (i) => [['ARSET', 'a', i * 100, ...hundred]] }),
  small('ARGREP a - + MATCH error', few),
  small('ARGREP a - + RE ^err.*[0-9]+', { note: 'by regular expression', ...few }),
  large('ARGREP a 0 4999 MATCH error', many),
  large('ARGREP a 0 4999 GLOB *7?7*', { note: 'by glob', ...many }),
  large('ARGREP a 0 4999 RE (error|warning).*[0-9]+ NOCASE', { note: 'by regular expression', ...many }),
  small('AROP a 0 9 SUM', integers(10)),
  large('AROP a 0 4999 SUM', integers(5000)),
  large('AROP a 0 999 SUM', { note: 'summing decimals', ...decimals }),
  large('AROP a 0 999 MAX', { note: 'comparing decimals', ...decimals }),
  ...['ARLEN a', 'ARCOUNT a', 'ARNEXT a', 'ARSEEK a 5', 'ARINFO a FULL'].flatMap((command) => [
    small(command, few),
    large(command, many),
  ]),
];
