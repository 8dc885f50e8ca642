import { FOR_ANYONE } from '../../commands/shared/traits.ts';
import { setOf } from '../../commands/shared/trees.ts';
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { subcommand } from '../../engine/command.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { type Mode, type Tracker, Tracking } from './tracking.ts';

const AFTER_DISABLING = 'before disabling tracking for this client, and then re-enabling it with a different mode.';

interface Options {
  readonly switches: Set<string>;
  readonly prefixes: string[];
  redirect: number;
}

export const tracking = subcommand({
  syntax:
    'CLIENT TRACKING <ON | OFF> [REDIRECT client-id] [PREFIX prefix [PREFIX prefix ...]] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]',
  summary: 'Asks to be told when keys that the connection may have cached change.',
  since: '6.0.0',
  arity: -3,
  flags: FOR_ANYONE,
  run(call, args) {
    const { engine, client, reply } = call;
    const service = engine.service(Tracking);
    const state = args.next();
    const options = readOptions(call, args);
    if (state.is('ON')) {
      const before = service.of(client);
      const mode = modeOf(options, before);
      service.enable({
        client,
        mode,
        redirect: options.redirect,
        isRedirectBroken: false,
        ignoresOwnWrites: options.switches.has('NOLOOP'),
        prefixes: mode === 'BCAST' ? mergePrefixes(before?.prefixes ?? [], options.prefixes) : [],
        hasCachingOverride: mode === before?.mode && before.hasCachingOverride,
      });
    } else if (state.is('OFF')) {
      service.disable(client);
    } else {
      throw SYNTAX;
    }
    reply.ok();
  },
});

export const caching = subcommand({
  syntax: 'CLIENT CACHING <YES | NO>',
  summary: 'Makes the next command the exception to OPTIN or OPTOUT tracking.',
  since: '6.0.0',
  arity: 3,
  flags: FOR_ANYONE,
  run({ engine, client, reply }, args) {
    const tracker = engine.service(Tracking).of(client);
    if (tracker === undefined) {
      throw new ReplyError(
        'ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled',
      );
    }
    const answer = args.keyword(['YES', 'NO']);
    const mode = answer === 'YES' ? 'OPTIN' : 'OPTOUT';
    if (tracker.mode !== mode)
      throw new ReplyError(`ERR CLIENT CACHING ${answer} is only valid when tracking is enabled in ${mode} mode.`);
    tracker.hasCachingOverride = true;
    reply.ok();
  },
});

export const getredir = subcommand({
  syntax: 'CLIENT GETREDIR',
  summary: "Returns the id that gets the connection's invalidations: 0 for itself, -1 without tracking.",
  since: '6.0.0',
  arity: 2,
  flags: FOR_ANYONE,
  run({ engine, client, reply }) {
    reply.integer(engine.service(Tracking).of(client)?.redirect ?? -1);
  },
});

export const trackinginfo = subcommand({
  syntax: 'CLIENT TRACKINGINFO',
  summary: "Describes the connection's tracking.",
  since: '6.2.0',
  arity: 2,
  flags: FOR_ANYONE,
  run({ engine, client, reply }) {
    const tracker = engine.service(Tracking).of(client);
    reply.tree({
      flags: setOf(tracker === undefined ? ['off'] : flagsOf(tracker)),
      redirect: tracker?.redirect ?? -1,
      prefixes: tracker?.prefixes ?? [],
    });
  },
});

function flagsOf({ mode, hasCachingOverride, ignoresOwnWrites, isRedirectBroken }: Tracker): string[] {
  return [
    'on',
    mode !== 'default' && mode.toLowerCase(),
    hasCachingOverride && (mode === 'OPTIN' ? 'caching-yes' : 'caching-no'),
    ignoresOwnWrites && 'noloop',
    isRedirectBroken && 'broken_redirect',
  ].filter((flag) => flag !== false);
}

function readOptions({ engine }: Call, args: Args): Options {
  const options: Options = { switches: new Set(), prefixes: [], redirect: 0 };
  while (!args.isDone) {
    if (args.accept('REDIRECT', 1)) {
      if (options.redirect !== 0) throw new ReplyError('ERR A client can only redirect to a single other client');
      options.redirect = args.integer();
      if (!engine.clients.has(options.redirect))
        throw new ReplyError('ERR The client ID you want redirect to does not exist');
    } else if (args.accept('PREFIX', 1)) {
      options.prefixes.push(args.next().toString());
    } else {
      options.switches.add(args.keyword(['BCAST', 'OPTIN', 'OPTOUT', 'NOLOOP']));
    }
  }
  return options;
}

function modeOf({ switches, prefixes }: Options, before: Tracker | undefined): Mode {
  const modes = (['BCAST', 'OPTIN', 'OPTOUT'] as const).filter((mode) => switches.has(mode));
  const mode: Mode = modes.at(0) ?? 'default';
  if (mode !== 'BCAST' && prefixes.length > 0)
    throw new ReplyError('ERR PREFIX option requires BCAST mode to be enabled');
  if (before !== undefined && (before.mode === 'BCAST') !== (mode === 'BCAST')) {
    throw new ReplyError(`ERR You can't switch BCAST mode on/off ${AFTER_DISABLING}`);
  }
  if (modes.length > 1) {
    throw new ReplyError(
      mode === 'BCAST'
        ? 'ERR OPTIN and OPTOUT are not compatible with BCAST'
        : "ERR You can't specify both OPTIN mode and OPTOUT mode",
    );
  }
  if (before !== undefined && before.mode !== mode && before.mode !== 'default' && mode !== 'default') {
    throw new ReplyError(`ERR You can't switch OPTIN/OPTOUT mode ${AFTER_DISABLING}`);
  }
  return mode;
}

/** With no prefix given, the empty one, which every key has. */
function mergePrefixes(existing: readonly string[], added: readonly string[]): string[] {
  for (const [i, prefix] of added.entries()) {
    const refuseOverlap = (others: readonly string[], which: string): void => {
      const other = others.find((each) => each.startsWith(prefix) || prefix.startsWith(each));
      if (other === undefined) return;
      throw new ReplyError(
        `ERR Prefix '${prefix}' overlaps with ${which} prefix '${other}'. Prefixes for a single client must not overlap.`,
      );
    };
    refuseOverlap(existing, 'an existing');
    refuseOverlap(added.slice(i + 1), 'another provided');
  }
  return [...new Set([...existing, ...(added.length > 0 ? added : [''])])].sort();
}
