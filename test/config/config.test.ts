import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Config } from '../../src/config/config.ts';
import { DEFAULTS } from '../../src/config/defaults.ts';
import { ConfigError, parseLines, readLines, splitLines } from '../../src/config/lines.ts';
import { ALIASES, OPTION_NAMES } from '../../src/config/options.ts';
import { rewritten } from '../../src/config/rewrite.ts';
import { toText } from '../../src/util/bytes/slice.ts';
import { folderWith } from '../support/files.ts';
import { FUZZ_TIMEOUT, fuzz } from '../support/fuzz.ts';

function load(text, encoding = 'utf8') {
  const config = new Config({}, { file: '/redis.conf', lines: parseLines(Buffer.from(text, encoding), 'redis.conf') });
  config.adopt([]);
  return config;
}

describe('redis.conf', () => {
  const lines = ["# it's a comment", '  MaxMemory\t100MB ', '', 'requirepass "pä ss"', "hash-max-ziplist-value '1k'"];
  test.each([
    ['LF', lines.join('\n'), 'utf8'],
    ['CR', lines.join('\r'), 'utf8'],
    ['CRLF and a byte-order mark', `\ufeff${lines.join('\r\n')}\r\n`, 'utf8'],
    ['UTF-16', `\ufeff${lines.join('\r\n')}\r\n`, 'utf16le'],
  ])('loads when saved with %s', (_, text, encoding) => {
    const { values } = load(text, encoding);
    expect(values).toMatchObject({ maxmemory: 100 * 2 ** 20, 'hash-max-listpack-value': 1000 });
    expect(toText(values.requirepass)).toBe('pä ss');
  });

  test('save lines replace the defaults and add up, until an empty one', () => {
    expect(load('save 900 1\nsave 300 10 60 5').text('save')).toBe('900 1 300 10 60 5');
    expect(load('save 900 1\nsave ""\nsave 1 2').text('save')).toBe('1 2');
  });

  test('each output limit line sets one class', () => {
    const config = load('client-output-buffer-limit normal 1kb 2 3\nclient-output-buffer-limit slave 4 5 6');
    expect(config.text('client-output-buffer-limit')).toBe('normal 1024 2 3 slave 4 5 6 pubsub 33554432 8388608 60');
  });

  test.each([
    ['prot 1', "'prot': Bad directive or wrong number of arguments"],
    ['__proto__ 1', "'__proto__': Bad directive or wrong number of arguments"],
    ['databases 2000000000', "'databases 2000000000': argument must be between 1 and 100000 inclusive"],
    ['port 70000', "'port 70000': argument must be between 0 and 65535 inclusive"],
    ['maxmemory 1.5gb', "'maxmemory 1.5gb': argument must be a memory value"],
    ['port 1 # mine', "'port 1 # mine': wrong number of arguments (a comment needs a line of its own)"],
    [
      'requirepass\u00a0secret',
      "'requirepass': Bad directive or wrong number of arguments (the line has a non-breaking space)",
    ],
    ['requirepass two words', "'requirepass': wrong number of arguments"],
    ['requirepass "open', 'Unbalanced quotes in configuration line'],
    ['dbfilename a/b', "'dbfilename a/b': dbfilename can't be a path, just a filename"],
  ])('%s stops the start with the file, the line and the cause, and no password', (line, cause) => {
    expect(() => load(`hz 10\n\n${line}`)).toThrow(new ConfigError('redis.conf:3', cause));
  });

  test('what cannot be honoured gets a warning, and tuning is accepted quietly', () => {
    expect(
      load('syslog-enabled yes\nloadmodule a.so\nsupervised no\nio-threads 4\nlua-replicate-commands yes').warnings,
    ).toEqual([
      "redis.conf:1: 'syslog-enabled yes' is not supported. The server log goes only to logfile.",
      'redis.conf:2: loadmodule is not supported. a.so is not loaded.',
    ]);
  });

  test("Valkey's directives load, and its names for Redis's options set those", () => {
    const { values, warnings } = load(`dual-channel-replication-enabled yes
      rdma-bind 10.0.0.1 10.0.0.2
      repl-diskless-load flush-before-load
      primaryauth secret
      commandlog-execution-slower-than 5
      log-format json`);
    expect([values.masterauth, values['slowlog-log-slower-than']]).toEqual(['secret', 5]);
    expect(warnings).toEqual([expect.stringContaining("'log-format json' is not supported")]);
    expect(() => load('rdb-version-check loose')).toThrow('must be one of the following: strict, relaxed');
  });

  test('include reads files in place, by pattern and from dir, which the process does not enter', () => {
    const cwd = process.cwd();
    const dir = folderWith({ 'd/b.conf': 'hz 2', 'd/a.conf': 'hz 1\nport 1\ntimeout 1', 'd/c.txt': 'hz 3' });
    const config = load(`dir '${dir}'\ninclude d/*.conf\ninclude d/none*\nport 2`);
    expect(config.values).toMatchObject({ hz: 2, port: 2, timeout: 1 });
    expect([config.path('dump.rdb'), process.cwd()]).toEqual([join(dir, 'dump.rdb'), cwd]);
  });

  test('a missing include, or one that includes itself, is reported', () => {
    const dir = folderWith({ 'loop.conf': 'include loop.conf' });
    expect(() => load(`dir '${dir}'\ninclude loop.conf`)).toThrow(/loop.conf:1: .*nested too deeply/);
    expect(() => readLines(join(dir, 'gone.conf'), 'here')).toThrow(/^here: cannot read .*gone.conf \(ENOENT\)/);
  });

  test('any text loads or is refused, and what loads survives a rewrite', { timeout: FUZZ_TIMEOUT }, () => {
    const listed = ['save', 'bind', 'replicaof', 'client-output-buffer-limit', 'notify-keyspace-events', 'user'];
    const name = fc.oneof(fc.constantFrom(...OPTION_NAMES, ...Object.keys(ALIASES)), fc.constantFrom(...listed));
    const words = ['yes', 'no', '0', '1', '-1', '77', '1gb', '5%', '""', '"a\\nb #"', 'AKn', 'normal 1 1kb 1', '1 2'];
    const huge = ['9223372036854775807', '9223372036854775296', '9007199254740993', '9'.repeat(30)];
    const value = fc.oneof({ arbitrary: fc.constantFrom(...words, ...huge), weight: 4 }, fc.string({ unit: 'binary' }));
    const line = fc.tuple(name, fc.array(value, { minLength: 1, maxLength: 2 })).map((parts) => parts.flat().join(' '));
    const loads = (text) => {
      try {
        return Boolean(load(text));
      } catch (error) {
        if (error instanceof ConfigError) return false;
        throw error;
      }
    };
    fuzz(
      fc.property(fc.array(line, { minLength: 10, maxLength: 30 }), (candidates) => {
        const text = candidates.filter(loads).join('\n');
        const config = load(text);
        for (const old of [[], splitLines(Buffer.from(text))]) {
          const reread = load(rewritten(config, old), 'latin1');
          expect({ ...DEFAULTS, ...reread.values }).toEqual({ ...DEFAULTS, ...config.values });
        }
      }),
      100,
    );
  });
});

describe("the library's directives", () => {
  test('may be numbers, booleans, whole strings and lists', () => {
    const config = new Config({ hz: 20, appendonly: true, requirepass: 'a "b', save: ['9 1', '3 2'], port: undefined });
    expect(config.values).toMatchObject({ hz: 20, appendonly: true, requirepass: 'a "b', port: 6379 });
    expect(config.text('save')).toBe('9 1 3 2');
  });

  test('keep users and renamed commands as lines', () => {
    const { users, renames } = new Config({ user: ['a on', 'b off'], 'rename-command': 'KEYS ""' });
    expect([...users, ...renames].map(({ words }) => words)).toEqual([
      ['user', 'a', 'on'],
      ['user', 'b', 'off'],
      ['rename-command', 'KEYS', ''],
    ]);
  });

  test('are checked like a file', () => {
    expect(() => new Config({ maxMemoryPolicy: 'x' }).adopt([])).toThrow("config: 'maxMemoryPolicy': Bad directive");
  });
});

test.each([
  ['embedded', {}, undefined, false, ''],
  ['bare', {}, { lines: [] }, true, '3600 1 300 100 60 10000'],
  ['configured', { save: '' }, { lines: [] }, false, ''],
  ['configured', {}, { file: '/redis.conf', lines: [] }, false, '3600 1 300 100 60 10000'],
])('a start is %s given %j and %j', (launch, directives, commandLine, appendonly, save) => {
  const config = new Config(directives, commandLine);
  expect([config.launch, config.values.appendonly, config.text('save')]).toEqual([launch, appendonly, save]);
});

test('a listener that refuses undoes the whole change, for the other listeners too', () => {
  const config = new Config();
  const seen = [];
  config.follow(['hz'], () => seen.push(config.values.hz));
  config.onChange(['timeout'], () => {
    if (config.values.timeout > 0) throw new Error('no');
  });
  config.set([['hz', '10']]);
  expect(() => config.set(Object.entries({ hz: '20', timeout: '5' }))).toThrow(
    expect.objectContaining({ option: 'timeout', reason: 'no' }),
  );
  expect([seen, config.values.timeout]).toEqual([[10, 20, 10], 0]);
});
