import { mayReplyLater, replyLater } from '../../commands/shared/late-reply.ts';
import { FOR_ADMINS, ON_EVERY_NODE } from '../../commands/shared/traits.ts';
import { type AnyOptionName, type Config, Refusal } from '../../config/config.ts';
import { ALIASES } from '../../config/options.ts';
import { rewriteFile } from '../../config/rewrite.ts';
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { subcommand } from '../../engine/command.ts';
import { isOpenTo } from '../../engine/locality.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { Stats } from '../../engine/stats.ts';
import { KeyspaceStats } from '../../store/store.ts';
import { Slice, toByteString } from '../../util/bytes/slice.ts';
import { attempt } from '../../util/errors.ts';
import { globMatches } from '../../util/glob.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';

export const get = subcommand({
  syntax: 'CONFIG GET parameter [parameter ...]',
  summary: 'Returns the settings whose names match the patterns.',
  since: '2.0.0',
  arity: -3,
  flags: FOR_ADMINS,
  run({ engine, reply }, args) {
    const found = new Map<string, [string, AnyOptionName]>();
    for (const spelling of args.rest().flatMap((pattern) => spellingsFor(engine.config, pattern))) {
      const name = engine.config.find(spelling);
      if (name !== undefined && !found.has(spelling.toLowerCase())) found.set(spelling.toLowerCase(), [spelling, name]);
    }
    // A tool asks for `dir` to find the dump that it is about to have saved.
    if (found.has('dir')) attempt(() => engine.service(Durability).disk.findFolder());
    reply.map(found.size);
    for (const [spelling, name] of found.values()) {
      reply.bulk(spelling);
      reply.bulk(engine.config.text(name));
    }
  },
});

export const set = subcommand({
  syntax: 'CONFIG SET parameter value [parameter value ...]',
  summary: 'Changes settings: all of them, or none.',
  since: '2.0.0',
  arity: -4,
  flags: FOR_ADMINS,
  tips: ON_EVERY_NODE,
  run(call, args) {
    if (args.remaining % 2 !== 0) throw SYNTAX;
    const spellings = new Map<string, string>();
    const changes = readChanges(call, args, spellings);
    try {
      const pending = call.engine.config.set(changes);
      if (pending === undefined) call.reply.ok();
      else answerOnceApplied(call, pending);
    } catch (error) {
      throw error instanceof Refusal ? failure(spellings.get(error.option) ?? error.option, error.reason) : error;
    }
  },
});

export const resetstat = subcommand({
  syntax: 'CONFIG RESETSTAT',
  summary: "Sets INFO's counters back to zero.",
  since: '2.0.0',
  arity: 2,
  flags: FOR_ADMINS,
  tips: ON_EVERY_NODE,
  run({ engine, reply }) {
    engine.stats = new Stats(engine.commands.size);
    engine.store.stats = new KeyspaceStats();
    engine.statsReset.emit();
    reply.ok();
  },
});

export const rewrite = subcommand({
  syntax: 'CONFIG REWRITE',
  summary: 'Writes the present settings into the file that the server started from.',
  since: '2.8.0',
  arity: 2,
  flags: FOR_ADMINS,
  tips: ON_EVERY_NODE,
  run({ engine: { config, log }, reply }) {
    if (config.file === undefined) throw new ReplyError('ERR The server is running without a config file');
    try {
      rewriteFile(config, config.file);
    } catch (error) {
      log.warning(`CONFIG REWRITE failed: ${(error as Error).message}`);
      throw new ReplyError(`ERR Rewriting config file: ${toByteString((error as Error).message)}`);
    }
    log.notice(`Rewrote ${config.file}`);
    reply.ok();
  },
});

/** A plain name is answered as it was spelt. A pattern finds aliases too, but no hidden option. */
function spellingsFor(config: Config, pattern: Slice): string[] {
  if (!/[*?[]/.test(pattern.toString())) return [pattern.toString()];
  const listed = config.names.filter((name) => !config.option(name).traits.includes('hidden'));
  return [...listed, ...Object.keys(ALIASES)].filter((name) => globMatches(pattern, Slice.from(name), true));
}

/** `spellings` learns the name, an alias perhaps, by which each option was asked for. */
function readChanges({ engine, client }: Call, args: Args, spellings: Map<string, string>): [AnyOptionName, string][] {
  const changes: [AnyOptionName, string][] = [];
  const seen = new Set<string>();
  while (!args.isDone) {
    const spelling = args.next().toString();
    const name = engine.config.find(spelling);
    if (name === undefined) {
      throw new ReplyError(`ERR Unknown option or number of arguments for CONFIG SET - '${spelling}'`);
    }
    const { traits } = engine.config.option(name);
    if (traits.includes('immutable')) throw failure(spelling, "can't set immutable config");
    if (traits.includes('protected') && !isOpenTo(client, engine.settings['enable-protected-configs'])) {
      throw failure(spelling, "can't set protected config");
    }
    if (seen.has(spelling.toLowerCase())) throw failure(spelling, 'duplicate parameter');
    seen.add(spelling.toLowerCase());
    spellings.set(name, spelling.toLowerCase());
    changes.push([name, args.next().toString()]);
  }
  return changes;
}

/** Node opens a port only on a later turn. The client waits for it, unless it is inside a transaction, which cannot. */
function answerOnceApplied(call: Call, pending: Promise<void>): void {
  const outcome = pending.then(
    () => undefined,
    ({ option, reason }: Refusal) => failure(option, reason),
  );
  if (mayReplyLater(call)) {
    replyLater(call, outcome);
  } else {
    call.reply.ok();
    void outcome.then((error) => error && call.engine.log.warning(error.text));
  }
}

function failure(spelling: string, reason: string): ReplyError {
  return new ReplyError(`ERR CONFIG SET failed (possibly related to argument '${spelling}') - ${reason}`);
}
