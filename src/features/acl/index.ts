import { lazyFamily } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Feature } from '../../engine/feature.ts';
import { KeyPatterns } from '../../engine/ports/key-patterns.ts';
import { toText } from '../../util/bytes/slice.ts';
import { configuredUsers, Enforcement, families, userLines } from './acl.lazy.ts';
import { RefusalLog } from './info.lazy.ts';
import { Users } from './users.ts';

const COMMANDS = `
  acl|cat acl|deluser acl|dryrun acl|genpass acl|getuser acl|list acl|load acl|log acl|save acl|setuser acl|users
  acl|whoami`;

export const acl: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  info: { stats: (engine) => engine.service(RefusalLog).info },
  attach(engine) {
    const users = engine.service(Users);
    const hasSources = engine.config.users.length > 0 || engine.settings.aclfile !== '';
    const atStart = hasSources ? configuredUsers(engine) : [];
    enforce(engine, users);
    if (atStart.length > 0) users.replaceAll(atStart);
    if (hasSources) warnOfSurprises(engine, users);
    users.atStart = atStart;
    if (engine.settings.aclfile === '') engine.config.listingUsers.on((take) => take(userLines(engine)));
  },
  reset: (engine) => engine.service(Users).replaceAll(engine.service(Users).atStart),
  checkpoint(engine) {
    const { all } = engine.service(Users);
    return (later) => later.service(Users).replaceAll(all);
  },
};

/** The stock default user may do everything, so there is nothing to enforce until one of these happens. */
function enforce(engine: Engine, users: Users): void {
  users.changed.on((name) => engine.service(Enforcement).follow(name));
  users.loginFailed.on((client, name, way) => engine.service(Enforcement).logFailedLogin(client, name, way));
  engine.service(KeyPatterns).requested.on((call, option) => engine.service(Enforcement).checkKeyPattern(call, option));
}

function warnOfSurprises({ settings, log }: Engine, users: Users): void {
  if (settings.requirepass !== '' && users.isDefaultOpen) {
    log.warning("requirepass has no effect: the rules for the user 'default' say nopass");
  }
  for (const { name, isEnabled } of users.all) {
    if (!isEnabled) log.notice(`The user '${toText(name)}' cannot log in: its rules do not say 'on'`);
  }
}
