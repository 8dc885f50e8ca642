/** Which words of a request are secrets, and so never show in MONITOR or SLOWLOG. A malformed request hides no less. */
import { findOption, OPTIONS } from '../../config/options.lazy.ts';
import type { Call } from '../../engine/call.ts';
import { Slice } from '../../util/bytes/slice.ts';

const REDACTED = '(redacted)';
/** In `MIGRATE host port key db timeout ...`. */
const FIRST_MIGRATE_OPTION = 6;
/** In `ACL DRYRUN user command ...`. */
const FIRST_DRYRUN_WORD = 3;

/** The request's words, with its secrets replaced. */
export function redacted({ engine, command, argv }: Call): readonly Slice[] {
  if (command.name !== 'acl|dryrun') return withoutSecrets(command.name, argv);
  const tried = argv.slice(FIRST_DRYRUN_WORD);
  return [...argv.slice(0, FIRST_DRYRUN_WORD), ...withoutSecrets(engine.commands.find(tried)?.name, tried)];
}

function withoutSecrets(name: string | undefined, argv: readonly Slice[]): readonly Slice[] {
  const isSecret = secretsOf(name, argv);
  return isSecret ? argv.map((word, index) => (isSecret(index) ? Slice.from(REDACTED) : word)) : argv;
}

function secretsOf(name: string | undefined, argv: readonly Slice[]): ((index: number) => boolean) | undefined {
  const follows = (index: number, keyword: string, distance: number, first: number): boolean =>
    index - distance >= first && argv[index - distance].is(keyword);
  switch (name) {
    case 'auth':
      return (index) => index >= 1;
    case 'acl|setuser':
    case 'acl|getuser':
    case 'acl|deluser':
      return (index) => index >= 2;
    case 'hello':
      return (index) => follows(index, 'AUTH', 1, 1) || follows(index, 'AUTH', 2, 1);
    case 'config|set':
      return (index) => index > 2 && isSecretOption(argv[index - 1]);
    case 'migrate':
      return (index) =>
        follows(index, 'AUTH', 1, FIRST_MIGRATE_OPTION) ||
        follows(index, 'AUTH2', 1, FIRST_MIGRATE_OPTION) ||
        follows(index, 'AUTH2', 2, FIRST_MIGRATE_OPTION);
    default:
      return undefined;
  }
}

function isSecretOption(word: Slice): boolean {
  const name = findOption(word.toString());
  return name !== undefined && OPTIONS[name].traits.includes('secret');
}
