/**
 * `emulate`: standing in for an older Redis, for Valkey or for Redis Stack.
 *
 * The server underneath is always the whole of Redis 8.8, with every module, so any file loads. What changes is the
 * view that clients have of it, which is a second command table. That one lacks the commands that came later, and
 * wraps others in *patches*, which refuse an option or cut a field from a reply. The AOF and a primary's stream go on
 * using the full table. No command knows which of the two it was found in.
 */
import type { Config } from '../../config/config.ts';
import type { Family } from '../../engine/command.ts';
import type { CommandTable } from '../../engine/command-table.ts';
import type { Feature } from '../../engine/feature.ts';
import type { Module } from '../../engine/module.ts';
import { LuaDialect, versionConstants } from '../../engine/ports/lua.ts';
import { presentModules } from './modules.ts';
import { type Absences, absencesOf, type Emulated, PROFILES, type Profile } from './profiles.ts';
import { reportPatches } from './reports.ts';
import { EmulatedTable } from './table.ts';

export interface Emulation {
  /** All that the server was given. Those that the emulated one lacks keep only their data types and commands. */
  readonly modules: readonly Module[];
  readonly feature: Feature;
  tableOf(families: readonly Family[]): CommandTable;
}

export function emulate(name: Emulated, config: Config, builtIn: readonly Module[], isSentinel: boolean): Emulation {
  // A sentinel holds no data and runs no script, so it gains no command.
  const profile = isSentinel ? { ...PROFILES[name], families: [], listings: [] } : PROFILES[name];
  if (profile.opensChannels && !config.wasGiven('acl-pubsub-default'))
    config.record('acl-pubsub-default', 'allchannels');
  const { modules, absences: ofModules } = presentModules(profile, config, builtIn);
  const absences = absencesOf([...profile.lacks, ofModules], profile.shares);
  const patches = [...absences.patches, reportPatches(profile, absences), profile.patches ?? {}];
  return {
    modules,
    feature: featureOf(profile, absences),
    tableOf: (families) => new EmulatedTable(families, profile, absences.commands, patches),
  };
}

function featureOf({ version, families = [], lua = {} }: Profile, absences: Absences): Feature {
  return {
    families,
    attach(engine) {
      const dialect = engine.service(LuaDialect);
      const constants = { ...versionConstants('REDIS', version), ...lua.constants };
      dialect.names = { aliases: lua.aliases ?? [], constants, missing: [...absences.lua] };
      dialect.unknownCommand = lua.unknownCommand ?? dialect.unknownCommand;
    },
  };
}
