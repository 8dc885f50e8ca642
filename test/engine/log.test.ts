import { expect, test } from 'vitest';
import { Config } from '../../src/config/config.ts';
import { Log } from '../../src/engine/log.ts';

test('loglevel hides what is below it', () => {
  const log = new Log(new Config({ loglevel: 'warning' }).values);
  const lines = [];
  log.sink = (_, message) => lines.push(message);
  log.notice('hidden');
  log.warning('shown');
  expect(lines).toEqual(['shown']);
});

test("a line has Redis's layout, and text in it cannot forge another", () => {
  const line = new Log(new Config().values).format('warning', 'a\r\x1b[2J\n1:M b');
  expect(line).toMatch(/^\d+:M \d\d \w{3} \d{4} \d\d:\d\d:\d\d\.\d{3} # a {2}\[2J\n {4}1:M b\n$/);
});
