/** The options that only Valkey has, each in terms of the command as Redis has it. */
import { VALKEY } from '../../../config/sections/valkey.ts';
import { Hash } from '../../../store/values/hash.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { globMatches } from '../../../util/glob.ts';
import { ReplyError, SYNTAX } from '../../../util/reply-error.ts';
import { editReply, withItems } from '../frames.ts';
import { type Patch, runWith } from '../patches.ts';

const BAD_COUNT = new ReplyError('ERR numfields should be greater than 0 and match the provided number of fields');
const OWN_DIRECTIVES: readonly Slice[] = [...Object.keys(VALKEY), 'primaryauth', 'primaryuser'].map((name) =>
  Slice.from(name),
);

/** `BITCOUNT key start` counts to the end. */
export const withOptionalEnd: Patch = (spec) => ({
  ...spec,
  syntax: 'BITCOUNT key [start [end [BYTE | BIT]]]',
  run: (call, args) =>
    args.remaining === 2 ? runWith(call, spec, [...call.argv, Slice.from('-1')]) : spec.run(call, args),
});

export const withNoScores: Patch = (spec) => ({
  ...spec,
  syntax: `${spec.syntax} [NOSCORES]`,
  run(call, args) {
    const kept = args.argv.slice(0, 3);
    for (args.take(2); !args.isDone; )
      if (!args.accept('NOSCORES')) kept.push(...args.take(Math.min(2, args.remaining)));
    const start = call.reply.length;
    runWith(call, spec, kept);
    if (kept.length === call.argv.length) return;
    editReply(call.reply, start, (frame) =>
      withItems(frame, ([cursor, page]) => [cursor, withItems(page, (pairs) => pairs.filter((_, i) => i % 2 === 0))]),
    );
  },
});

/** HSETEX's NX and XX are about the key, as FNX and FXX are about the fields. */
export const withKeyCondition: Patch = (spec) => ({
  ...spec,
  syntax: spec.syntax.replace('key', 'key [NX | XX]'),
  run(call, args) {
    const { argv, db, reply } = call;
    const clause = argv.findIndex((word, i) => i > 1 && word.is('FIELDS'));
    const conditions = argv.filter((word, i) => i > 1 && i < clause && (word.is('NX') || word.is('XX')));
    if (conditions.length === 0) return spec.run(call, args);
    const wantsKey = conditions[0].is('XX');
    if (conditions.some((word) => word.is('XX') !== wantsKey)) throw SYNTAX;
    if (Number(String(argv[clause + 1])) * 2 !== argv.length - clause - 2) throw BAD_COUNT;
    if ((db.read(argv[1], Hash, 'write') !== undefined) !== wantsKey) return reply.integer(0);
    runWith(
      call,
      spec,
      argv.filter((word, i) => i < 2 || i >= clause || !conditions.includes(word)),
    );
  },
});

/** Valkey's own directives are always accepted, but a pattern finds them only here. */
export const withOwnDirectives: Patch = (spec) => ({
  ...spec,
  run(call, args) {
    const patterns = args.rest();
    const found = OWN_DIRECTIVES.filter((name) => patterns.some((pattern) => globMatches(pattern, name, true)));
    runWith(call, spec, [...call.argv, ...found]);
  },
});
