import { expect, it } from 'vitest';
import { strings } from '../../src/commands/strings/index.ts';
import { Config } from '../../src/config/config.ts';
import { command, family } from '../../src/engine/command.ts';
import { CommandTable } from '../../src/engine/command-table.ts';
import { Engine } from '../../src/engine/engine.ts';
import { transactions } from '../../src/features/transactions/index.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { Clock } from '../../src/util/clock.ts';
import { Random } from '../../src/util/random.ts';

const broken = command({
  syntax: 'BROKEN',
  arity: 1,
  flags: [],
  run({ reply }) {
    reply.array(2);
    throw new TypeError('a bug');
  },
});

function setUp() {
  const commands = new CommandTable([...strings.families, ...transactions.families, family('server', { broken })]);
  const engine = new Engine(new Config(), commands, new Clock(), new Random(1));
  engine.clock.freeze();
  engine.clock.set(1000);
  const client = engine.internalClient('embedded');
  const logged = [];
  engine.propagation.toAof.on((_db, argv) => logged.push(argv.join(' ')));
  const run = (...lines) => {
    for (const line of lines) engine.dispatcher.dispatch(client, line.split(' ').map(Slice.from));
    return client.reply.take().toString();
  };
  return { engine, run, logged };
}

it('answers a bug in a command with an error and a log entry, and goes on', () => {
  const { engine, run } = setUp();
  const messages = [];
  engine.log.sink = (_level, message) => messages.push(message);
  expect(run('SET a 1', 'BROKEN', 'GET a')).toBe("+OK\r\n-ERR internal error in 'broken': see the log\r\n$1\r\n1\r\n");
  expect(messages).toEqual([expect.stringContaining('TypeError: a bug')]);
});

it('goes on, and still logs the change, when an observer of commands has a bug', () => {
  const { engine, run, logged } = setUp();
  engine.commandEnded.on(() => {
    throw new TypeError('a bug');
  });
  expect(run('SET a 1', 'GET a')).toBe('+OK\r\n$1\r\n1\r\n');
  expect([logged, engine.dispatcher.isMidCommand]).toEqual([['SET a 1'], false]);
});

it('logs only the commands that changed something', () => {
  const { run, logged } = setUp();
  run('SET a 1', 'GET a', 'SETNX a 2', 'INCRBY a x');
  expect(logged).toEqual(['SET a 1']);
});

it('logs a transaction as one, unless a single write is all it holds', () => {
  const { run, logged } = setUp();
  run('MULTI', 'INCR a', 'GET a', 'INCR b', 'EXEC', 'MULTI', 'GET a', 'INCR c', 'EXEC');
  expect(logged).toEqual(['MULTI', 'INCR a', 'INCR b', 'EXEC', 'INCR c']);
});

it('logs an expiry ahead of the command that came across it', () => {
  const { engine, run, logged } = setUp();
  run('SET a 5 PX 10');
  engine.clock.set(1011);
  expect(run('INCR a')).toBe(':1\r\n');
  expect(logged).toEqual(['SET a 5 PXAT 1010', 'MULTI', 'DEL a', 'INCR a', 'EXEC']);
});

it('finds a command in any letter case, and no command by a lookalike', () => {
  const { run } = setUp();
  expect(run('gEt a')).toBe('$-1\r\n');
  expect(run('constructor')).toBe("-ERR unknown command 'constructor'\r\n");
});
