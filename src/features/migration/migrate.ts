import { Args, int64Of, integerOf } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { dumpValue } from '../../rdb/values.ts';
import { requireSockets } from '../../util/browser-limits.ts';
import { Slice, type Word } from '../../util/bytes/slice.ts';
import { cString, ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { Exchange, type Target } from './migration-target.ts';
import { Migrations } from './migrations.ts';

const KEY = 3;
const FIRST_OPTION = 6;
const KEY_FLAGS = ['RW', 'access', 'delete'] as const;
const DEFAULT_TIMEOUT_MS = 1000;
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

interface Options {
  keepsKeys: boolean;
  replaces: boolean;
  credentials: Slice[];
  /** The keys stand from here up to `keysEnd`. */
  firstKey: number;
  keysEnd: number;
}

export const migrate = command({
  syntax:
    'MIGRATE host port key destination-db timeout [COPY] [REPLACE] [AUTH password | AUTH2 username password] [KEYS key [key ...]]',
  summary: 'Moves keys to another server, with nothing else running in between.',
  since: '2.6.0',
  arity: -6,
  flags: ['write'],
  keys: [
    keyAt(KEY, ...KEY_FLAGS),
    {
      flags: [...KEY_FLAGS, 'incomplete'],
      begin: { keyword: 'KEYS', from: -2 },
      find: { last: -1, step: 1, share: 0 },
    },
  ],
  categories: ['keyspace', 'dangerous'],
  tips: ['nondeterministic_output'],
  findKeys(argv) {
    try {
      const { firstKey, keysEnd } = readOptions(argv);
      return Array.from({ length: keysEnd - firstKey }, (_, i) => ({ index: firstKey + i, flags: KEY_FLAGS }));
    } catch {
      return [];
    }
  },
  run(call, args) {
    const { engine, argv, reply } = call;
    const options = readOptions(argv);
    const [host, port, , index, timeout] = args.take(5);
    const timeoutMs = Math.min(integerOf(timeout), LONGEST_TIMEOUT_MS);
    const preamble: Word[][] = [['SELECT', int64Of(index)]];
    if (options.credentials.length > 0) preamble.unshift(['AUTH', ...options.credentials]);
    const restores = argv.slice(options.firstKey, options.keysEnd).flatMap((key) => restoreOf(call, key, options));
    if (restores.length === 0) return reply.status('NOKEY');
    // A script cannot be suspended while the target answers.
    if (call.client.origin === 'script') throw new ReplyError('ERR This Redis command is not allowed from script');
    requireSockets();
    const target: Target = {
      host: cString(host),
      port: Number.parseInt(port.toString(), 10),
      timeoutMs: timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS,
    };
    let exchange: Exchange;
    try {
      exchange = new Exchange(engine, target, [...preamble, ...restores]);
    } catch {
      throw new ReplyError('IOERR error or timeout connecting to the client');
    }
    const keys = restores.map(([, key]) => (key as Slice).copy());
    const toDelete = options.keepsKeys ? [] : keys;
    return engine
      .service(Migrations)
      .awaitExclusively(exchange, () => conclude(call, exchange, preamble.length, toDelete));
  },
});

function readOptions(argv: readonly Slice[]): Options {
  const args = new Args(argv, FIRST_OPTION);
  const options: Options = { keepsKeys: false, replaces: false, credentials: [], firstKey: KEY, keysEnd: KEY + 1 };
  while (!args.isDone) {
    if (args.accept('COPY')) options.keepsKeys = true;
    else if (args.accept('REPLACE')) options.replaces = true;
    else if (args.accept('AUTH')) options.credentials = args.take(1);
    else if (args.accept('AUTH2')) options.credentials = args.take(2);
    else if (!args.accept('KEYS')) throw SYNTAX;
    else if (argv[KEY].length === 0) return { ...options, firstKey: args.position, keysEnd: argv.length };
    else throw new ReplyError('ERR When using MIGRATE KEYS option, the key argument must be set to the empty string');
  }
  return options;
}

/** The command that recreates the key on the target; none if the key is missing. */
function restoreOf({ engine, db }: Call, key: Slice, { replaces }: Options): Word[][] {
  const stored = db.lookup(key);
  if (stored === undefined) return [];
  const { deadline } = stored;
  const ttl = deadline === undefined ? 0 : BigInt(deadline) - BigInt(engine.store.now) || 1;
  const payload = Slice.of(dumpValue(stored.value, engine.settings.rdbcompression));
  return [
    [engine.mode === 'cluster' ? 'RESTORE-ASKING' : 'RESTORE', key, ttl, payload, ...(replaces ? ['REPLACE'] : [])],
  ];
}

/** A key is deleted only once the target has confirmed it, whatever becomes of the others. */
function conclude(call: Call, { errors, stage }: Exchange, preambleLength: number, toDelete: readonly Slice[]): void {
  const isInPlace = errors.slice(0, preambleLength).every((error) => error === undefined);
  const isConfirmed = (index: number): boolean => isInPlace && index < errors.length && errors[index] === undefined;
  const deleted = toDelete.filter((key, index) => isConfirmed(preambleLength + index) && call.db.delete(key));
  if (deleted.length > 0) call.propagateList(['DEL', ...deleted]);
  const firstError = errors.find((error) => error !== undefined);
  if (firstError !== undefined) throw new ReplyError(`ERR Target instance replied with error: ${firstError}`);
  if (stage !== 'done') throw new ReplyError(`IOERR error or timeout ${stage} to target instance`);
  call.reply.ok();
}
