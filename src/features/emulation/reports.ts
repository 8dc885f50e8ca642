/** Makes what the server says of itself agree with what it emulates. COMMAND and MODULE LIST do so by themselves. */
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { REDIS_VERSION } from '../../util/version.ts';
import { withFields, withItems, withText } from './frames.ts';
import { type Patch, type Patches, refusing, replying, together } from './patches.ts';
import type { Absences, Profile } from './profiles.ts';

/** As CONFIG SET's error lists them. */
const EVENT_CLASSES = 'Ag$lshzxeKEtmdnocaSTIV';

export function reportPatches({ version }: Profile, absences: Absences): Patches {
  const { directives, aclCategories, lineFields } = absences;
  const withoutLineFields = (text: string): string =>
    text.replace(/[ ,]([\w-]+)=[^\s,]*/g, (field, name) => (lineFields.has(name) ? '' : field));
  return {
    info: together(
      replyingText((text) => infoWithout(absences.info, text)),
      replyingText((text) =>
        text.replace(/(?<=^redis_version:)\S+/m, version).replace(/^db\d+:.*/gm, withoutLineFields),
      ),
    ),
    // A client's name may hold a comma, so here only a space ends a value.
    'client|list client|info': replyingText((text) =>
      text.replace(/ ([\w-]+)=\S*/g, (field, name) => (lineFields.has(name) ? '' : field)),
    ),
    lolwut: replyingText((text) => text.replace(`ver. ${REDIS_VERSION}`, `ver. ${version}`)),
    hello: replying((map) =>
      withFields(map, (name, value) => (name === 'version' ? { ...value, text: version } : value)),
    ),
    'config|get': replying((map) =>
      withFields(map, (name, value) => (directives.has(name.toLowerCase()) ? undefined : value)),
    ),
    'config|set': refusing((argv) => refuseSetting(absences, argv)),
    'acl|cat': together(
      replying((list) => withItems(list, (names) => names.filter(({ text }) => !aclCategories.has(text)))),
      refusing(({ 2: name }) =>
        aclCategories.has(String(name).toLowerCase()) ? new ReplyError(`ERR Unknown category '${name}'`) : undefined,
      ),
    ),
    'acl|setuser': refusing((argv) => {
      const rule = argv
        .slice(3)
        .find((word) => aclCategories.has(/^[+-]@(.*)/.exec(word.toString())?.[1].toLowerCase() ?? ''));
      return (
        rule && new ReplyError(`ERR Error in ACL SETUSER modifier '${rule}': Unknown command or category name in ACL`)
      );
    }),
  };
}

export function replyingText(edit: (text: string) => string): Patch {
  return replying((frame) => withText(frame, edit));
}

function infoWithout(missing: ReadonlySet<string>, info: string): string {
  return info
    .replace(/# (\w+)\r\n(?:[^\r]+\r\n)*(?:\r\n)?/g, (section, title) => (missing.has(title) ? '' : section))
    .replace(/^(\w+):.*\r\n/gm, (line, name) => (missing.has(name) ? '' : line));
}

function refuseSetting({ directives, eventClasses }: Absences, argv: readonly Slice[]): ReplyError | undefined {
  for (let i = 2; i + 1 < argv.length; i += 2) {
    const name = argv[i].toString();
    if (directives.has(name.toLowerCase())) {
      return new ReplyError(`ERR Unknown option or number of arguments for CONFIG SET - '${name}'`);
    }
    const known = [...EVENT_CLASSES].filter((letter) => !eventClasses.has(letter)).join('');
    if (argv[i].is('NOTIFY-KEYSPACE-EVENTS') && [...argv[i + 1].toString()].some((letter) => !known.includes(letter))) {
      return new ReplyError(
        `ERR CONFIG SET failed (possibly related to argument '${name}') - Invalid event class character. Use '${known}'.`,
      );
    }
  }
  return undefined;
}
