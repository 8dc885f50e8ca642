/** The commands that only Valkey has. */
import { command, subcommand } from '../../../engine/command.ts';
import { keyAt } from '../../../engine/key-specs.ts';
import { CachedScripts } from '../../../engine/ports/lua.ts';
import { ReplyError } from '../../../util/reply-error.ts';

export const delifeq = command({
  syntax: 'DELIFEQ key value',
  summary: 'Deletes a key if it holds exactly this string.',
  since: '9.0.0',
  arity: 3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RM', 'delete')],
  run(call, args) {
    const key = args.next();
    const isDeleted = call.db.readString(key, 'write')?.equals(args.next()) === true && call.db.delete(key);
    if (isDeleted) call.propagateAs('DEL', key);
    call.reply.integer(isDeleted);
  },
});

export const show = subcommand({
  syntax: 'SCRIPT SHOW sha1',
  summary: 'Returns the text of a cached script.',
  since: '8.0.0',
  arity: 3,
  flags: ['noscript', 'stale'],
  run({ engine, reply }, args) {
    const source = engine.service(CachedScripts).sourceOf(args.next());
    if (source === undefined) throw new ReplyError('NOSCRIPT No matching script.');
    reply.bulk(source);
  },
});

/** A server may pass over any capability, and this one makes use of none. */
export const capa = subcommand({
  syntax: 'CLIENT CAPA capability [capability ...]',
  summary: 'Tells the server what the client can handle.',
  since: '8.0.0',
  arity: -3,
  flags: ['noscript', 'loading', 'stale', 'allow_busy'],
  run: ({ reply }) => reply.ok(),
});
