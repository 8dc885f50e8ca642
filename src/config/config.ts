import { workingDirectory } from '../platform/host.ts';
import { resolve } from '../platform/path.ts';
import { toByteString, toText } from '../util/bytes/slice.ts';
import { ReplyError } from '../util/reply-error.ts';
import { Signal } from '../util/signal.ts';
import { DEFAULTS } from './defaults.ts';
import type { Directives, Line } from './lines.ts';
import type { Option, OptionTable } from './option.ts';
import { BadValue, findOption, linesOf, loadLines, loadModuleOption, OPTIONS } from './options.lazy.ts';
import type { OptionName, Settings } from './options.ts';

export type { Directives, OptionName, Settings };

/** The name of one of the server's own options, or of a module's as `Config.find` gives it. */
export type AnyOptionName = OptionName | (string & { readonly isModuleOption: true });

/** What the settings need to know of a module. */
export interface ModuleSettings {
  /** The library files that it stands in for, without folder or extension. `loadmodule` of one is satisfied. */
  readonly files?: readonly string[];
  /** Its directives, which CONFIG knows too. The module reads them with `settingOf`. */
  options?(): OptionTable;
}

/**
 * How the server was started, which decides some defaults.
 *
 *     bare         from the command line, with no file and neither `save` nor `appendonly`: the AOF is on
 *     configured   from the command line otherwise: Redis's defaults
 *     embedded     by the library or `resplica run`: no `save` points, port 0 is a free port, and RESPLICA is open
 */
export type Launch = 'bare' | 'configured' | 'embedded';

/** What the command line has to say. */
export interface CommandLine {
  /** The absolute path of redis.conf, or `-` if it came from standard input. */
  readonly file: string | undefined;
  readonly lines: readonly Line[];
  /** For a throw-away server, which has the library's defaults. */
  readonly isEmbedded?: boolean;
}

/** Lets a listener finish applying a change later. If the work fails, the change is undone. */
export type Finish = (work: Promise<void>) => void;

/** A change of settings that was not made. */
export class Refusal {
  constructor(
    readonly option: string,
    readonly reason: string,
  ) {}
}

/** One server's settings. */
export class Config {
  /**
   * The same object for the server's whole life, so it can be kept and read again. Its own properties are the options
   * that were ever set. It inherits the defaults.
   */
  readonly values: Settings;
  /** CONFIG SET is about to change something. It is not too late to begin listening to `changed`. */
  readonly changing = new Signal();
  /** The names that CONFIG SET has just changed. A listener that throws refuses the change. */
  readonly changed = new Signal<ReadonlySet<AnyOptionName>, Finish>();
  /** CONFIG REWRITE asks for the `user` lines as they should be now, each as the words after `user`. */
  readonly listingUsers = new Signal<(users: readonly (readonly string[])[]) => void>();
  readonly launch: Launch;
  /** The absolute path of the redis.conf that the server started from. */
  readonly file: string | undefined;
  /** The `user name rule...` lines, and the `rename-command old new` ones. */
  readonly users: Line[] = [];
  readonly renames: Line[] = [];
  /** What was asked for and cannot be done, for the server log. */
  readonly warnings: string[] = [];
  /** Those of the warnings that are about `loadmodule`. */
  readonly moduleWarnings: string[] = [];
  private readonly workingDir = toByteString(workingDirectory());
  private borrowedDir: string | undefined = undefined;
  private readonly given = new Set<AnyOptionName>();
  readonly moduleLines: Line[] = [];
  /** The lines that only a module could explain. As in Redis, they wait until the modules are known. */
  readonly unknownLines: Line[] = [];
  private modules: readonly ModuleSettings[] = [];
  private gatheredOptions: OptionTable | undefined = undefined;
  private readonly editable: Record<string, unknown> = Object.create(DEFAULTS);

  /** Throws a ConfigError. Without a command line, the server is an embedded one. */
  constructor(directives: Directives = {}, commandLine?: CommandLine) {
    this.values = this.editable as Settings;
    this.editable.dir = this.workingDir;
    this.file = commandLine?.file === '-' ? undefined : commandLine?.file;
    if (Object.keys(directives).length > 0) loadLines(this, linesOf(directives));
    if (commandLine !== undefined) loadLines(this, commandLine.lines);
    if (commandLine === undefined || commandLine.isEmbedded) {
      this.launch = 'embedded';
      if (!this.wasGiven('save')) this.editable.save = [];
      if (!this.wasGiven('bind')) this.editable.bind = ['127.0.0.1'];
      if (!this.wasGiven('enable-test-controls')) this.editable['enable-test-controls'] = 'local';
    } else if (commandLine.file === undefined && !this.wasGiven('save') && !this.wasGiven('appendonly')) {
      this.launch = 'bare';
      this.editable.appendonly = true;
    } else {
      this.launch = 'configured';
    }
  }

  /** Whether a `loadmodule` line names one of the module's files. */
  asksFor(module: ModuleSettings): boolean {
    return this.moduleLines.some((line) => isSatisfiedBy(line, module));
  }

  /** Says which modules the server has. Throws a ConfigError for a directive that none of them knows either. */
  adopt(modules: readonly ModuleSettings[]): void {
    this.modules = modules;
    this.gatheredOptions = undefined;
    for (const line of this.moduleLines) {
      if (modules.some((module) => isSatisfiedBy(line, module))) continue;
      const warning = `${line.where}: loadmodule is not supported. ${toText(line.words[1])} is not loaded.`;
      this.warnings.push(warning);
      this.moduleWarnings.push(warning);
    }
    for (const line of this.unknownLines.splice(0)) loadModuleOption(this, line);
  }

  /** The names of all options, the modules' last. */
  get names(): AnyOptionName[] {
    return [...Object.keys(OPTIONS), ...Object.keys(this.moduleOptions)] as AnyOptionName[];
  }

  /** The option that a name or an alias stands for, in any letter case. */
  find(spelling: string): AnyOptionName | undefined {
    const name = spelling.toLowerCase();
    return findOption(name) ?? (Object.hasOwn(this.moduleOptions, name) ? (name as AnyOptionName) : undefined);
  }

  option(name: AnyOptionName): Option {
    return OPTIONS[name as OptionName] ?? this.moduleOptions[name];
  }

  /** An option's value now, or in a copy of the values. A module's option is among them only once it has been set. */
  value(name: AnyOptionName, values: Settings = this.values): unknown {
    return name in values ? values[name as OptionName] : this.option(name).kind.initial;
  }

  /** Whether the user set the option at start-up, as opposed to leaving its default. */
  wasGiven(name: AnyOptionName): boolean {
    return this.given.has(name);
  }

  copyOfValues(): Settings {
    return Object.assign(Object.create(DEFAULTS), this.values);
  }

  /** The value as CONFIG GET shows it. */
  text(name: AnyOptionName, values: Settings = this.values): string {
    return this.option(name).kind.format(this.value(name, values));
  }

  /** A path from the settings, made absolute from `dir` and ready for `node:fs`. */
  path(...parts: string[]): string {
    return resolve(toText(this.values.dir), ...parts.map(toText));
  }

  /** As `path`, for what is not data, such as a certificate. That stays where it is while `dir` is borrowed. */
  userPath(...parts: string[]): string {
    return this.path(this.hasBorrowedDir ? this.workingDir : '', ...parts);
  }

  get hasDefaultDir(): boolean {
    return this.values.dir === this.workingDir && !this.wasGiven('dir');
  }

  get hasBorrowedDir(): boolean {
    return this.values.dir === this.borrowedDir;
  }

  /** Points `dir` at a folder that the user did not choose. No listener is told. */
  borrowDir(path: string): void {
    this.editable.dir = this.borrowedDir = toByteString(path);
  }

  /** Calls `apply` now, and again whenever one of the options changes. */
  follow(names: readonly OptionName[], apply: () => void): void {
    this.onChange(names, apply);
    apply();
  }

  /** What `apply` throws, or its later work fails with, becomes the reason that CONFIG SET gives. */
  onChange(names: readonly OptionName[], apply: (finish: Finish) => void): void {
    this.changed.on((changed, finish) => {
      const name = names.find((each) => changed.has(each));
      if (name === undefined) return;
      const blame = (error: unknown): never => {
        throw refusalOf(name, error);
      };
      try {
        apply((work) => finish(work.catch(blame)));
      } catch (error) {
        blame(error);
      }
    });
  }

  /** Notes what the server has done by itself, as after REPLICAOF. No listener is told. */
  record<Name extends OptionName>(name: Name, value: Settings[Name]): void {
    this.editable[name] = value;
  }

  /** Before the start: sets an option as the user gave it. */
  give(name: AnyOptionName, value: unknown): void {
    this.editable[name] = value;
    this.given.add(name);
  }

  /** Before the start: goes on as if these options had not been given. */
  forget(names: readonly OptionName[]): void {
    for (const name of names) {
      this.given.delete(name);
      this.editable[name] = name === 'dir' ? this.workingDir : DEFAULTS[name];
    }
  }

  /**
   * Changes all the options or none, and throws a Refusal for none. If a listener needs time, as opening a port
   * does, the outcome is a promise.
   */
  set(changes: readonly (readonly [AnyOptionName, string])[]): Promise<void> | undefined {
    this.changing.emit();
    const before = this.copyOfValues();
    const parsed = changes.map(([name, text]) => [name, this.parse(name, text)] as const);
    const changed = new Set<AnyOptionName>();
    for (const [name, value] of parsed) {
      const isSame = JSON.stringify(value) === JSON.stringify(this.value(name, before));
      if (!isSame || this.option(name).traits.includes('reloads')) changed.add(name);
      this.editable[name] = value;
    }
    const pending: Promise<void>[] = [];
    const undo = (error: unknown): never => {
      for (const name of changed) this.editable[name] = this.value(name, before);
      try {
        this.changed.emit(changed, (work) => pending.push(work));
      } finally {
        void Promise.allSettled(pending);
      }
      throw refusalOf(changes[0][0], error);
    };
    try {
      if (changed.size > 0) this.changed.emit(changed, (work) => pending.push(work));
    } catch (error) {
      undo(error);
    }
    return pending.length === 0 ? undefined : Promise.all(pending).then(() => undefined, undo);
  }

  private get moduleOptions(): OptionTable {
    this.gatheredOptions ??= Object.assign({}, ...this.modules.map((module) => module.options?.())) as OptionTable;
    return this.gatheredOptions;
  }

  private parse(name: AnyOptionName, text: string): unknown {
    try {
      return this.option(name).kind.parse(text, this.value(name));
    } catch (error) {
      throw error instanceof BadValue ? new Refusal(name, error.reason) : error;
    }
  }
}

function isSatisfiedBy({ words }: Line, { files = [] }: ModuleSettings): boolean {
  const name = words[1].slice(Math.max(words[1].lastIndexOf('/'), words[1].lastIndexOf('\\')) + 1);
  return files.includes(name.split('.')[0].toLowerCase());
}

function refusalOf(name: AnyOptionName, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof ReplyError) return new Refusal(name, error.text.replace(/^ERR /, ''));
  return new Refusal(name, toByteString((error as Error).message));
}
