/** The servers that `emulate` can name. */
import type { Emulation } from '../../config/sections/emulation.ts';
import { VALKEY } from '../../config/sections/valkey.ts';
import type { Family } from '../../engine/command.ts';
import type { Listing } from '../../engine/module.ts';
import type { LuaNames } from '../../engine/ports/lua.ts';
import { type Patches, withoutKeywords } from './patches.ts';
import { REDIS_6 } from './redis-6.ts';
import { type Additions, releasesAfter } from './releases.ts';
import { VALKEY_9 } from './valkey/profile.ts';

/** The other two have Redis 8.8's own commands. */
export type Emulated = Exclude<Emulation, '8.8' | 'upstash'>;

export interface Profile {
  /** What INFO gives as `redis_version`. */
  readonly version: string;
  readonly lacks: readonly Additions[];
  /** Words from the lists in `lacks` that this server has after all. */
  readonly shares?: string;
  /** `all`, `stack` for all but the vector sets, or `none`. `loadmodule` adds to these. */
  readonly modules: 'all' | 'stack' | 'none';
  /** What MODULE LIST shows, though it brings no command. */
  readonly listings?: readonly Listing[];
  /** Its own commands. */
  readonly families?: readonly Family[];
  /** Its own options. Unlike `patches`, these hold for the AOF and a primary's stream too. */
  readonly extensions?: Patches;
  readonly patches?: Patches;
  readonly lua?: Partial<Omit<LuaNames, 'missing'>> & { readonly unknownCommand?: string };
  /** Before Redis 7, a container was one command, which looked at its subcommand only when it ran. */
  readonly hasPlainContainers?: boolean;
  /** Before Redis 7, a new ACL user could use every channel. */
  readonly opensChannels?: boolean;
  /** Rewords Redis 8.8's error for an unknown command. */
  unknownCommand?(text: string, argv: readonly string[]): string;
}

type List = Exclude<keyof Additions, 'before'>;

/** All that a server lacks, ready to be looked up. */
export type Absences = Readonly<Record<List, ReadonlySet<string>>> & { readonly patches: readonly Patches[] };

const ONLY_IN_VALKEY: Additions = { directives: `${Object.keys(VALKEY).join(' ')} primaryauth primaryuser` };

/** Before 8.6, the error ended so even when there were no arguments. */
function alwaysWithArgs(text: string, argv: readonly string[]): string {
  return argv.length > 1 ? text : `${text}, with args beginning with: `;
}

function redis(version: string, modules: Profile['modules']): Profile {
  const release = version.split('.', 2).join('.');
  const lacks = [ONLY_IN_VALKEY, ...releasesAfter(release)];
  return { version, modules, lacks, ...(Number(release) < 8.6 && { unknownCommand: alwaysWithArgs }) };
}

export const PROFILES: Readonly<Record<Emulated, Profile>> = {
  '6.2': { ...redis('6.2.6', 'none'), ...REDIS_6 },
  '7.0': redis('7.0.12', 'none'),
  '7.2': redis('7.2.11', 'none'),
  '7.4': redis('7.4.7', 'none'),
  '8.0': redis('8.0.0', 'all'),
  '8.2': redis('8.2.0', 'all'),
  '8.4': redis('8.4.0', 'all'),
  '8.6': redis('8.6.2', 'all'),
  'redis-stack': redis('7.4.7', 'stack'),
  'valkey-9': { ...VALKEY_9, unknownCommand: alwaysWithArgs },
};

export function absencesOf(lacks: readonly Additions[], shares = ''): Absences {
  const shared = wordsOf(shares);
  const gather = (list: List): Set<string> =>
    new Set(lacks.flatMap((each) => wordsOf(each[list] ?? '')).filter((word) => !shared.includes(word)));
  const commands = gather('commands');
  const keywords: Record<string, string[]> = {};
  for (const [name, keyword] of [...commands].map((word) => word.split(':'))) {
    if (keyword !== undefined) keywords[name] = [...(keywords[name] ?? []), keyword];
  }
  // These come first, so that they wrap the command itself and see the words that it is finally run with.
  const hiding = Object.fromEntries(Object.entries(keywords).map(([name, each]) => [name, withoutKeywords(each)]));
  return {
    commands,
    directives: gather('directives'),
    aclCategories: gather('aclCategories'),
    eventClasses: gather('eventClasses'),
    lua: gather('lua'),
    info: gather('info'),
    lineFields: gather('lineFields'),
    patches: [hiding, ...lacks.map(({ before = {} }) => before)],
  };
}

/** `set:IFEQ,IFNE` becomes `set:IFEQ` and `set:IFNE`. */
function wordsOf(list: string): string[] {
  return (list.match(/\S+/g) ?? []).flatMap((word) => {
    const [name, keywords] = word.split(':');
    return keywords?.split(',').map((keyword) => `${name}:${keyword}`) ?? name;
  });
}
