/** The kinds of value that belong to one option or two. */
import { existsSync, mkdirSync, realpathSync, statSync } from '../platform/fs.ts';
import { dirname, resolve } from '../platform/path.ts';
import { toByteString, toText } from '../util/bytes/slice.ts';
import { quote } from '../util/bytes/split-words.ts';
import { codeOf, messageOf } from '../util/errors.ts';
import { INT64_MAX } from '../util/numbers/int64.ts';
import { MB } from '../util/numbers/units.ts';
import {
  checked,
  formatInteger,
  formatMemory,
  int32,
  type Kind,
  MAX_PORT,
  parseMemory,
  refuse,
  someOf,
  text,
  within,
  wordsOf,
} from './kinds.ts';

const MAX_BIND_ADDRESSES = 16;
const MAX_HZ = 500;

export const hertz: Kind<number> = {
  ...int32(10),
  parse: (value) => Math.min(Math.max(int32(0).parse(value, 0), 1), MAX_HZ),
};

export const addresses: Kind<readonly string[]> = {
  initial: ['127.0.0.1', '-::1'],
  isList: true,
  parse: (value) =>
    wordsOf(value).length > MAX_BIND_ADDRESSES ? refuse('Too many bind addresses specified.') : wordsOf(value),
  format: (value) => value.join(' '),
  lines: (value) => [value.map(quoteIfNeeded).join(' ') || '""'],
};

export const permissions: Kind<number> = {
  initial: 0,
  parse(value) {
    if (!/^[0-7]+$/.test(value)) refuse("argument couldn't be parsed as an octal number");
    const mode = Number.parseInt(value, 8);
    return mode > 0o777 ? refuse('argument must be between 0 and 777 inclusive') : mode;
  },
  format: (value) => value.toString(8),
};

/** Always absolute. Redis changes into it; we cannot, because servers share a process. */
export const directory: Kind<string> = {
  ...text('./'),
  parse(value, current) {
    const path = resolve(toText(current), toText(value));
    let isDirectory: boolean;
    try {
      isDirectory = statSync(path).isDirectory();
    } catch (error) {
      refuse(codeOf(error) === 'EACCES' ? 'Permission denied' : 'No such file or directory');
    }
    if (value === '') refuse('No such file or directory');
    return isDirectory ? toByteString(realpathSync(path)) : refuse('Not a directory');
  },
};

/** Not with `recursive`, which never returns where a folder cannot be made in one that exists, as in /proc. */
export function makeDirectory(path: string): void {
  if (existsSync(path) || path === dirname(path)) return;
  makeDirectory(dirname(path));
  try {
    mkdirSync(path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') refuse(toByteString(`the folder cannot be made: ${messageOf(error)}`));
  }
}

export function baseName(initial: string, option: string, what: 'filename' | 'dirname'): Kind<string> {
  const named = checked(text(initial), (value) => value !== '', `${option} can't be empty`);
  return checked(named, (value) => !/[/\\]/.test(value), `${option} can't be a path, just a ${what}`);
}

export interface SavePoint {
  readonly seconds: number;
  readonly changes: number;
}

export const savePoints: Kind<readonly SavePoint[]> = {
  initial: [
    { seconds: 3600, changes: 1 },
    { seconds: 300, changes: 100 },
    { seconds: 60, changes: 10000 },
  ],
  isList: true,
  parse: (value) =>
    groupsOf(2, value, 'Invalid save parameters').map((pair) => {
      const [seconds, changes] = pair.map(looseInteger);
      return seconds >= 1 && changes >= 0 ? { seconds, changes } : refuse('Invalid save parameters');
    }),
  format: (points) => points.map(formatSavePoint).join(' '),
  lines: (points) => (points.length === 0 ? ['""'] : points.map(formatSavePoint)),
};

/** A client is closed at `hard` bytes, or after `softSeconds` above `soft`. Zero is no limit. */
export interface OutputLimit {
  readonly hard: number;
  readonly soft: number;
  readonly softSeconds: number;
}

export type OutputLimits = Readonly<Record<'normal' | 'replica' | 'pubsub', OutputLimit>>;

export const outputLimits: Kind<OutputLimits> = {
  initial: {
    normal: { hard: 0, soft: 0, softSeconds: 0 },
    replica: { hard: 256 * MB, soft: 64 * MB, softSeconds: 60 },
    pubsub: { hard: 32 * MB, soft: 8 * MB, softSeconds: 60 },
  },
  isList: true,
  parse(value, current) {
    const limits = { ...current };
    for (const words of groupsOf(4, value, 'Wrong number of arguments in buffer limit configuration.')) {
      const kind = words[0].toLowerCase().replace(/^slave$/, 'replica');
      if (!Object.hasOwn(limits, kind)) refuse('Invalid client class specified in buffer limit configuration.');
      const [hard, soft] = [words[1], words[2]].map((word) => Number(parseMemory(word)));
      const softSeconds = looseInteger(words[3]);
      if (!(hard >= 0 && soft >= 0 && softSeconds >= 0)) {
        refuse('Error in hard, soft or soft_seconds setting in buffer limit configuration.');
      }
      limits[kind as keyof OutputLimits] = { hard, soft, softSeconds };
    }
    return limits;
  },
  format: (limits) => formatOutputLimits(limits, formatInteger).join(' ').replace('replica', 'slave'),
  lines: (limits) => formatOutputLimits(limits, formatMemory),
};

/** A negative value is a percentage. */
export const memoryOrPercent: Kind<number> = {
  initial: 0,
  parse(value) {
    const percent = /^(0|[1-9]\d*)%$/.exec(value)?.[1];
    if (percent === undefined) {
      return within(parseMemory(value) ?? refuse('argument must be a memory or percent value'), 0, INT64_MAX);
    }
    return Number(percent) > 100 ? refuse('percentage argument must be less or equal to 100') : 0 - Number(percent);
  },
  format: (value) => (value < 0 ? `${-value}%` : formatInteger(value)),
};

/** The classes that `A` stands for, and those that must be asked for by name. */
const USUAL_EVENTS = 'g$lshzxetda';
const OTHER_EVENTS = 'nocKEmSTIV';

/** Each letter once, in a fixed order, with `A` in place of the classes that it stands for. */
export const eventLetters: Kind<string> = {
  ...text(),
  parse(value) {
    if (/[^Ag$lshzxeKEtmdnocaSTIV]/.test(value)) refuse("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.");
    const among = (letters: string): string => [...letters].filter((letter) => value.includes(letter)).join('');
    const usual = among(USUAL_EVENTS);
    return (value.includes('A') || usual === USUAL_EVENTS ? 'A' : usual) + among(OTHER_EVENTS);
  },
  // Beside `A`, Redis does not show these three, though they stay in force.
  format: (value) => value.replace(/^A[noc]*/, 'A'),
};

export const percentiles: Kind<readonly number[]> = {
  initial: [50, 99, 99.9],
  isList: true,
  parse: (value) =>
    wordsOf(value).map((word) => {
      const percentile = /^[-+.\de]+$/i.test(word) ? Number(word) : Number.NaN;
      if (Number.isNaN(percentile)) refuse('Invalid latency-tracking-info-percentiles parameters');
      if (percentile >= 0 && percentile <= 100) return percentile;
      return refuse('latency-tracking-info-percentiles parameters should sit between [0.0,100.0]');
    }),
  format: (value) => value.map((each) => Number(each.toFixed(6))).join(' '),
};

export const oomScores: Kind<readonly number[]> = {
  initial: [0, 200, 800],
  isList: true,
  parse(value) {
    const scores = wordsOf(value).map(looseInteger);
    if (scores.length !== 3) refuse('wrong number of arguments');
    if (scores.every((score) => Math.abs(score) <= 2000)) return scores;
    return refuse('Invalid oom-score-adj-values, elements must be between -2000 and 2000.');
  },
  format: (value) => value.join(' '),
};

export const shutdownFlags = checked(
  someOf(['default', 'save', 'nosave', 'now', 'force']),
  (flags) => !(flags.includes('save') && flags.includes('nosave')),
  "shutdown options SAVE and NOSAVE can't be used simultaneously",
);

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

export const primary: Kind<Endpoint | undefined> = {
  initial: undefined,
  isList: true,
  parse(value) {
    const words = wordsOf(value);
    if (words.length !== 2) refuse('wrong number of arguments');
    if (value.toLowerCase() === 'no one') return undefined;
    const port = looseInteger(words[1]);
    return port >= 0 && port <= MAX_PORT ? { host: words[0], port } : refuse('Invalid master port');
  },
  format: (value) => (value === undefined ? '' : `${value.host} ${value.port}`),
  lines: (value) => (value === undefined ? [] : [`${quoteIfNeeded(value.host)} ${value.port}`]),
};

export const hostname = checked(
  text(),
  (value) => /^[a-z\d.-]*$/i.test(value),
  'Hostnames may only contain alphanumeric characters, hyphens or dots',
);

export function quoteIfNeeded(word: string): string {
  return /^[!#-&(-~]+$/.test(word) ? word : quote(word);
}

/** With a sign or leading zeros if it likes. NaN for anything else. */
function looseInteger(word: string): number {
  return /^[-+]?\d{1,18}$/.test(word) ? Number(word) : Number.NaN;
}

function groupsOf(size: number, value: string, reason: string): string[][] {
  const words = wordsOf(value);
  if (words.length % size !== 0) refuse(reason);
  return Array.from({ length: words.length / size }, (_, i) => words.slice(i * size, (i + 1) * size));
}

function formatSavePoint({ seconds, changes }: SavePoint): string {
  return `${seconds} ${changes}`;
}

function formatOutputLimits(limits: OutputLimits, size: (bytes: number) => string): string[] {
  return Object.entries(limits).map(
    ([kind, { hard, soft, softSeconds }]) => `${kind} ${size(hard)} ${size(soft)} ${softSeconds}`,
  );
}
