/** Which modules an emulated server shows, and as which versions. */
import type { Config } from '../../config/config.ts';
import type { Module } from '../../engine/module.ts';
import type { Profile } from './profiles.ts';
import type { Additions } from './releases.ts';
import { olderSearchErrors } from './search-errors.ts';

/** As in Redis Stack 7.4. From Redis 8 on, a module has the server's version. */
const STACK_VERSIONS: Readonly<Record<string, number>> = { bf: 20816, ReJSON: 20809, search: 21020, timeseries: 11206 };

export function presentModules(
  profile: Profile,
  config: Config,
  builtIn: readonly Module[],
): { modules: Module[]; absences: Additions } {
  const isPresent = (module: Module): boolean =>
    module.listing === undefined ||
    profile.modules === 'all' ||
    (module.listing.name in STACK_VERSIONS && (profile.modules === 'stack' || config.asksFor(module)));
  const absent = builtIn.filter((module) => !isPresent(module));
  const modules = builtIn.map((module) => (absent.includes(module) ? unlisted(module) : versioned(module, profile)));
  // Modules got their directives and ACL categories with Redis 8.
  const withOptions = profile.modules === 'all' ? [] : builtIn;
  return {
    modules: [...modules, ...(profile.listings ?? []).map((listing) => ({ listing }))],
    absences: {
      commands: absent.flatMap(({ families = [] }) => families.flatMap(({ names }) => names.map(topName))).join(' '),
      directives: withOptions.flatMap((module) => Object.keys(module.options?.() ?? {})).join(' '),
      before: olderSearchErrors(profile),
    },
  };
}

function topName(name: string): string {
  return name.split('|')[0];
}

function unlisted({ listing, categories, infoSections, files, ...rest }: Module): Module {
  return rest;
}

function versioned(module: Module, { version, modules }: Profile): Module {
  const { listing } = module;
  if (listing === undefined || !(listing.name in STACK_VERSIONS)) return module;
  if (modules !== 'all')
    return { ...module, categories: {}, listing: { ...listing, version: STACK_VERSIONS[listing.name] } };
  const [major, minor] = version.split('.').map(Number);
  return { ...module, listing: { ...listing, version: major * 10_000 + minor * 100 } };
}
