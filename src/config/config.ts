import { Signal } from '../util/signal.ts';
import { OPTIONS } from './options.ts';

export type OptionName = keyof typeof OPTIONS;

/** Every option's value, already parsed, under its name in redis.conf. Text is held as byte strings. */
export type Settings = { readonly [Name in OptionName]: (typeof OPTIONS)[Name]['initial'] };

/** Directives as the library takes them: what would follow each name in redis.conf. */
export type Directives = Readonly<Record<string, string | number | boolean | readonly string[]>>;

/** One server's settings. */
export class Config {
  /** The same object for the server's whole life, so it can be kept and read again. */
  readonly values: Settings;
  /** The names that CONFIG SET has just changed. A listener that throws refuses the change. */
  readonly changed = new Signal<ReadonlySet<OptionName>>();
  private readonly given = new Set<OptionName>();

  constructor(directives: Directives = {}) {
    const values = Object.fromEntries(Object.entries(OPTIONS).map(([name, option]) => [name, option.initial]));
    for (const [name, value] of Object.entries(directives)) {
      values[name] = OPTIONS[name as OptionName].parse(
        typeof value === 'boolean' ? (value ? 'yes' : 'no') : `${value}`,
      );
      this.given.add(name as OptionName);
    }
    this.values = values as Settings;
  }

  /** Whether the user set the option at start-up, as opposed to leaving its default. */
  wasGiven(name: OptionName): boolean {
    return this.given.has(name);
  }

  /** Calls `apply` now, and again whenever one of the options changes. */
  follow(names: readonly OptionName[], apply: () => void): void {
    this.changed.on((changed) => {
      if (names.some((name) => changed.has(name))) apply();
    });
    apply();
  }
}
