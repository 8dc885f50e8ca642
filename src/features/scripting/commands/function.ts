/** FUNCTION. Libraries are data: each change counts as a write, and so reaches the AOF and the replicas. */
import type { Call } from '../../../engine/call.ts';
import { subcommand } from '../../../engine/command.ts';
import { FunctionLibraries } from '../../../engine/ports/function-libraries.ts';
import type { Reply } from '../../../protocol/reply.ts';
import { dumpFunctions, parseFunctionDump } from '../../../rdb/payload.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { globMatches } from '../../../util/glob.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { flagNames } from '../flags.ts';
import { FunctionRegistry, type Library } from '../function-registry.ts';
import type { Header } from '../library-loader.ts';
import { beforeZero, busyError, Runner, readHeader, trimLineBreaks } from '../lua.lazy.ts';

const ENGINE = 'LUA';
const LOAD_TIMEOUT_MS = 500;
const BAD_POLICY = new ReplyError('ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.');
const ON_ALL_SHARDS = ['request_policy:all_shards', 'response_policy:all_succeeded'];

export const load = subcommand({
  syntax: 'FUNCTION LOAD [REPLACE] function-code',
  summary: 'Adds a library of functions.',
  since: '7.0.0',
  arity: -3,
  flags: ['write', 'denyoom', 'noscript'],
  tips: ON_ALL_SHARDS,
  run(call, args) {
    const registry = call.engine.service(FunctionRegistry);
    const options = args.take(args.remaining - 1);
    const unknown = options.find((option) => !option.is('REPLACE'));
    if (unknown !== undefined) throw quoting('Unknown option given:', unknown);
    const header = readHeader(args.next().toString());
    if (options.length === 0 && registry.libraries.has(header.name)) throw alreadyExists(header.name);
    registry.install([compile(call, header)]);
    call.engine.store.dirty++;
    call.reply.bulk(header.name);
  },
});

export const restore = subcommand({
  syntax: 'FUNCTION RESTORE serialized-value [FLUSH | APPEND | REPLACE]',
  summary: 'Adds the libraries of a FUNCTION DUMP.',
  since: '7.0.0',
  arity: -3,
  flags: ['write', 'denyoom', 'noscript'],
  tips: ON_ALL_SHARDS,
  run(call, args) {
    const registry = call.engine.service(FunctionRegistry);
    if (args.remaining > 2) throw tooManyArguments(call);
    const payload = args.next();
    const policy = args.isDone ? 'APPEND' : args.keyword(['FLUSH', 'APPEND', 'REPLACE'], BAD_POLICY);
    const incoming = new Map<string, Library>();
    for (const source of parseFunctionDump(payload)) {
      const header = readHeader(source);
      if (incoming.has(header.name)) throw alreadyExists(header.name);
      incoming.set(header.name, compile(call, header));
    }
    const taken = [...incoming.keys()].find((name) => registry.libraries.has(name));
    if (policy === 'APPEND' && taken !== undefined) throw new ReplyError(`ERR Library ${taken} already exists`);
    registry.install([...incoming.values()], policy === 'FLUSH');
    call.engine.store.dirty++;
    call.reply.ok();
  },
});

export const dump = subcommand({
  syntax: 'FUNCTION DUMP',
  summary: 'Returns all libraries in a form that FUNCTION RESTORE takes.',
  since: '7.0.0',
  arity: 2,
  flags: ['noscript'],
  run({ engine, reply }) {
    reply.bulk(Slice.of(dumpFunctions(engine.service(FunctionLibraries).sources())));
  },
});

export const remove = subcommand({
  syntax: 'FUNCTION DELETE library-name',
  summary: 'Removes a library with its functions.',
  since: '7.0.0',
  arity: 3,
  flags: ['write', 'noscript'],
  tips: ON_ALL_SHARDS,
  run({ engine, reply }, args) {
    const registry = engine.service(FunctionRegistry);
    const library = registry.libraries.get(args.next().toString());
    if (library === undefined) throw new ReplyError('ERR Library not found');
    registry.remove(library);
    engine.store.dirty++;
    reply.ok();
  },
});

export const flush = subcommand({
  syntax: 'FUNCTION FLUSH [ASYNC | SYNC]',
  summary: 'Removes all libraries.',
  since: '7.0.0',
  arity: -2,
  flags: ['write', 'noscript'],
  tips: ON_ALL_SHARDS,
  run(call, args) {
    if (args.remaining > 1) throw tooManyArguments(call);
    args.oneOf(['ASYNC', 'SYNC']);
    if (!args.isDone) throw new ReplyError('ERR FUNCTION FLUSH only supports SYNC|ASYNC option');
    call.engine.service(FunctionRegistry).clear();
    call.engine.store.dirty++;
    call.reply.ok();
  },
});

export const list = subcommand({
  syntax: 'FUNCTION LIST [LIBRARYNAME library-name-pattern] [WITHCODE]',
  summary: 'Describes the libraries and their functions.',
  since: '7.0.0',
  arity: -2,
  flags: ['noscript'],
  tips: ['nondeterministic_output_order'],
  run({ engine, reply }, args) {
    let withCode = false;
    let pattern: Slice | undefined;
    while (!args.isDone) {
      if (!withCode && args.accept('WITHCODE')) withCode = true;
      else if (pattern !== undefined || !args.accept('LIBRARYNAME')) throw quoting('Unknown argument', args.next());
      else if (args.isDone) throw new ReplyError('ERR library name argument was not given');
      else pattern = args.next();
    }
    const libraries = [...engine.service(FunctionRegistry).libraries.values()].filter(
      ({ name }) => pattern === undefined || globMatches(pattern, Slice.from(name), true),
    );
    reply.array(libraries.length);
    for (const library of libraries) describe(reply, library, withCode);
  },
});

export const stats = subcommand({
  syntax: 'FUNCTION STATS',
  summary: 'Names the function that is running, and counts the loaded ones.',
  since: '7.0.0',
  arity: 2,
  flags: ['noscript', 'allow_busy'],
  tips: ['nondeterministic_output', 'request_policy:all_shards', 'response_policy:special'],
  run({ engine, reply }) {
    const { libraries, functionCount } = engine.service(FunctionRegistry);
    const runner = engine.service(Runner);
    const { slow } = runner;
    if (slow?.script.kind === 'SCRIPT') throw busyError('SCRIPT');
    reply.map(2);
    reply.bulk('running_script');
    if (slow === undefined) {
      reply.null();
    } else {
      reply.map(3);
      for (const word of ['name', slow.script.name, 'command']) reply.bulk(word);
      reply.bulks(slow.words);
      reply.bulk('duration_ms');
      reply.integer(Math.floor(runner.elapsedMs));
    }
    reply.bulk('engines');
    reply.map(1);
    reply.bulk(ENGINE);
    reply.map(2);
    reply.bulk('libraries_count');
    reply.integer(libraries.size);
    reply.bulk('functions_count');
    reply.integer(functionCount);
  },
});

export const kill = subcommand({
  syntax: 'FUNCTION KILL',
  summary: 'Ends a slow function, unless it has written.',
  since: '7.0.0',
  arity: 2,
  flags: ['noscript', 'allow_busy'],
  tips: ['request_policy:all_shards', 'response_policy:one_succeeded'],
  run({ engine, reply }) {
    engine.service(Runner).kill('FUNCTION');
    reply.ok();
  },
});

/** What the AOF or a primary sends was accepted once, and must load again however slow this machine is. */
function compile({ engine, client }: Call, header: Header): Library {
  const registry = engine.service(FunctionRegistry);
  return client.isReplaying ? registry.compileStored(header) : registry.compile(header, LOAD_TIMEOUT_MS);
}

function quoting(complaint: string, word: Slice): ReplyError {
  return new ReplyError(trimLineBreaks(`ERR ${complaint} ${beforeZero(word.toString())}`));
}

function alreadyExists(name: string): ReplyError {
  return new ReplyError(`ERR Library '${name}' already exists`);
}

function tooManyArguments({ argv }: Call): ReplyError {
  return new ReplyError(`ERR unknown subcommand or wrong number of arguments for '${argv[1]}'. Try FUNCTION HELP.`);
}

function describe(reply: Reply, { name, source, functions }: Library, withCode: boolean): void {
  reply.map(withCode ? 4 : 3);
  for (const word of ['library_name', name, 'engine', ENGINE, 'functions']) reply.bulk(word);
  reply.array(functions.length);
  for (const entry of functions) {
    const flags = flagNames(entry.flags);
    reply.map(3);
    for (const word of ['name', entry.name, 'description', entry.description, 'flags']) reply.bulk(word);
    reply.set(flags.length);
    for (const flag of flags) reply.status(flag);
  }
  if (withCode) for (const word of ['library_code', source]) reply.bulk(word);
}
