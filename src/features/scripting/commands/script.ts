import { subcommand } from '../../../engine/command.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { Runner } from '../lua.lazy.ts';
import { ScriptCache } from '../script-cache.ts';

export const load = subcommand({
  syntax: 'SCRIPT LOAD script',
  summary: 'Compiles a script and keeps it for EVALSHA.',
  since: '2.6.0',
  arity: 3,
  flags: ['noscript', 'stale'],
  tips: ['request_policy:all_nodes', 'response_policy:all_succeeded'],
  run({ engine, reply }, args) {
    reply.bulk(engine.service(ScriptCache).add(args.next(), false).name);
  },
});

export const exists = subcommand({
  syntax: 'SCRIPT EXISTS sha1 [sha1 ...]',
  summary: 'Says which of the scripts are cached.',
  since: '2.6.0',
  arity: -3,
  flags: ['noscript'],
  tips: ['request_policy:all_shards', 'response_policy:agg_logical_and'],
  run({ engine, reply }, args) {
    reply.array(args.remaining);
    for (const sha of args.rest()) reply.integer(engine.service(ScriptCache).find(sha) !== undefined);
  },
});

export const flush = subcommand({
  syntax: 'SCRIPT FLUSH [ASYNC | SYNC]',
  summary: 'Forgets all cached scripts.',
  since: '2.6.0',
  arity: -2,
  flags: ['noscript'],
  tips: ['request_policy:all_nodes', 'response_policy:all_succeeded'],
  run({ engine, reply }, args) {
    args.oneOf(['ASYNC', 'SYNC']);
    if (!args.isDone) throw new ReplyError('ERR SCRIPT FLUSH only support SYNC|ASYNC option');
    engine.service(ScriptCache).clear();
    reply.ok();
  },
});

export const kill = subcommand({
  syntax: 'SCRIPT KILL',
  summary: 'Ends a slow script, unless it has written.',
  since: '2.6.0',
  arity: 2,
  flags: ['noscript', 'allow_busy'],
  tips: ['request_policy:all_shards', 'response_policy:one_succeeded'],
  run({ engine, reply }) {
    engine.service(Runner).kill('SCRIPT');
    reply.ok();
  },
});

export const debug = subcommand({
  syntax: 'SCRIPT DEBUG <YES | SYNC | NO>',
  summary: 'Accepts only NO: there is no step debugger.',
  since: '3.2.0',
  arity: 3,
  flags: ['noscript'],
  run({ reply }, args) {
    const mode = args.oneOf(['YES', 'SYNC', 'NO']);
    if (mode === undefined) throw new ReplyError('ERR Use SCRIPT DEBUG YES/SYNC/NO');
    if (mode !== 'NO') throw new ReplyError('ERR resplica has no Lua debugger');
    reply.ok();
  },
});
