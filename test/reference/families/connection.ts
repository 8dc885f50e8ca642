import { identical, sameType } from '../tolerance.ts';

const withoutIdAndModules = ({ items }) =>
  items
    .map(({ raw }) => raw)
    .toSpliced(13, 1)
    .toSpliced(7, 1)
    .join('');

export default {
  solo: true,
  pools: {
    name: ['app', '', 'two words', 'new\nline'],
    user: ['default'],
    unused: ['999999', '0', '-1', 'x'],
  },
  commands: [
    'HELLO [(2|3|3|4|x) [AUTH {user} {member}] [SETNAME {name}]]',
    'AUTH [{user}] {member}',
    'SELECT {int}',
    'PING [{value}]',
    'RESET',
    'CLIENT SETNAME {name}',
    'CLIENT GETNAME',
    'CLIENT SETINFO (LIB-NAME|lib-ver|other) {name}',
    'CLIENT (NO-TOUCH|NO-EVICT) (ON|OFF)',
    'CLIENT (ID|INFO|{member})',
    'CLIENT LIST [TYPE (normal|master|slave|x)] [ID {unused}...]',
    'CLIENT KILL (ID {unused}|ADDR 1.2.3.4:5|LADDR {name}|USER nobody|TYPE (master|x)|MAXAGE {unused}) [SKIPME (yes|no|x)]',
    'CLIENT KILL {name}',
    'CLIENT UNBLOCK {unused} [TIMEOUT|ERROR]',
  ],
  same: {
    HELLO: (a, b) => a.items && b.items && a.type === b.type && withoutIdAndModules(a) === withoutIdAndModules(b),
    CLIENT: (a, b, words) => (/^(id|info|list)$/i.test(words[1]) ? sameType(a, b) : identical(a, b)),
  },
  skip: (words) => killsEveryone(words) || logsInAsUnknownUser(words),
};

/** Damage could leave a filter that matches the connections which steer the comparison. */
const killsEveryone = (words) => words[0] === 'CLIENT' && /^skipme$/i.test(words[2]);

/** In a pipeline, Redis leaves out the reply to a failed login. resplica sends it. */
function logsInAsUnknownUser(words) {
  return words.some((word, i) => /^auth$/i.test(word) && i + 2 < words.length && words[i + 1] !== 'default');
}
