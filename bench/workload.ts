/**
 * How a workload is declared. Each file in `workloads/` exports `workloads`, with a `small` and a `large` one for each
 * of its commands. It may also export `untimed`: the commands that cannot be timed, each with the reason.
 *
 * A workload starts on an empty server. It sends its command for i = 0, 1, 2... up to at most `BATCH`, and then sends
 * that batch again and again.
 */
import { readdirSync } from 'node:fs';

export const BATCH = 512;

/** A command: its words, or one string of them with a space between. In that string, `#` stands for i. */
export type Words = string | readonly (string | number | Buffer)[];

export interface Options {
  /** A few words on the input, for the report: `of 1 MB`. */
  readonly note?: string;
  /** The commands that make the data. They run once, untimed. */
  readonly given?: () => Iterable<Words>;
  /** For a command that uses its input up: commands that put it back. They run for each i before each batch, untimed. */
  readonly before?: readonly Words[] | ((i: number) => Iterable<Words>);
  /** Further timed commands, which follow the first each time. */
  readonly followedBy?: readonly Words[];
  /** For a command that plain Redis lacks: the CPU time that it may take, in units of Redis's pipelined SET. */
  readonly budget?: number;
  /** Where Redis uses vector instructions: the share of its speed to reach. The workload stays out of the mean. */
  readonly vectorTarget?: number;
}

/** `reply` answers the last command of `before(i)`, or else of `given`, with Buffers for strings: a payload, a cursor. */
export type Timed = Words | ((i: number, reply: unknown) => Words);

export interface Workload extends Options {
  readonly size: 'small' | 'large';
  readonly timed: Timed;
}

export const small = (timed: Timed, options: Options = {}): Workload => ({ size: 'small', timed, ...options });
export const large = (timed: Timed, options: Options = {}): Workload => ({ size: 'large', timed, ...options });

/** `make(0)` to `make(count - 1)`. */
export const times = <T>(count: number, make: (i: number) => T): T[] =>
  Array.from({ length: count }, (_, i) => make(i));

/** A number from 0 up to 1 that looks random, and is always the same for one `n`. */
export function noise(n: number): number {
  const once = Math.imul(n ^ (n >>> 16) ^ 0x5bd1e995, 0x45d9f3b);
  const twice = Math.imul(once ^ (once >>> 16), 0x45d9f3b);
  return ((twice ^ (twice >>> 16)) >>> 0) / 2 ** 32;
}

export function wordsOf(command: Words, i = 0): Exclude<Words, string> {
  return typeof command === 'string' ? command.replaceAll('#', String(i)).split(' ') : command;
}

export function timedCommands({ timed, followedBy = [] }: Workload, i: number, reply?: unknown) {
  return [typeof timed === 'function' ? timed(i, reply) : timed, ...followedBy].map((command) => wordsOf(command, i));
}

export function commandsBefore({ before = [] }: Workload, i: number) {
  return Array.from(typeof before === 'function' ? before(i) : before, (command) => wordsOf(command, i));
}

/** The first two words that it times, before any server has answered: `reply` is a stand-in that has every index. */
export function openingOf(workload: Workload): string[] {
  const reply = times(4, () => times(4, () => times(4, () => '0')));
  return timedCommands(workload, 0, reply)[0].slice(0, 2).map(String);
}

/** With a second word in capitals, which is a subcommand or an operation. */
export function titleOf(workload: Workload): string {
  const [name, second = ''] = openingOf(workload);
  return [name, /^[A-Z_]+$/.test(second) && second, workload.size, workload.note].filter(Boolean).join(' ');
}

export interface WorkloadFile {
  readonly family: string;
  readonly workloads: readonly Workload[];
  readonly untimed?: Readonly<Record<string, string>>;
}

export function loadWorkloads(): Promise<WorkloadFile[]> {
  const files = readdirSync(new URL('workloads', import.meta.url));
  return Promise.all(
    files.map(async (file) => ({
      family: file.replace('.ts', ''),
      ...(await import(new URL(`workloads/${file}`, import.meta.url).href)),
    })),
  );
}
