import type { Kind } from './kinds.ts';

export type Trait =
  /** Set only at start-up. */
  | 'immutable'
  /** Closed to CONFIG SET unless `enable-protected-configs` opens it. */
  | 'protected'
  /** Shown by CONFIG GET only when asked for by name. */
  | 'hidden'
  /** Never printed in a message or the server log. */
  | 'secret'
  /** Names a file, which is read again even when the name stays the same. */
  | 'reloads'
  /** Asks for something that cannot be done, so the start says so unless it is left at its default. */
  | 'unsupported';

export interface Option<T = unknown> {
  readonly kind: Kind<T>;
  /** For redis.conf.example. Empty where the section's title says it all. */
  readonly about: string;
  readonly traits: readonly Trait[];
}

/** A module's options, by name. */
export type OptionTable = Readonly<Record<string, Option>>;

/** The value of one of a module's options on the server that has these settings. */
export function settingOf<Table extends OptionTable, Name extends keyof Table>(
  settings: object,
  table: Table,
  name: Name,
): Table[Name]['kind']['initial'] {
  return (settings as Partial<Record<Name, unknown>>)[name] ?? table[name].kind.initial;
}

export function option<T>(kind: Kind<T>, about: string, ...traits: Trait[]): Option<T> {
  return { kind, about, traits };
}

/** An option that is checked and remembered, and changes nothing. */
export function inert<T>(kind: Kind<T>, ...traits: Trait[]): Option<T> {
  return option(kind, '', ...traits);
}
