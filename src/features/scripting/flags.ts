/** What a script or a function declares about itself, so that it can be refused before it starts and not halfway. */
import type { Settings } from '../../config/config.ts';
import { Flag } from '../../engine/command.ts';
import { splitWords } from '../../util/bytes/split-words.ts';
import { ReplyError } from '../../util/reply-error.ts';

/** In the order of their bits below. */
const NAMES = ['no-writes', 'allow-oom', 'allow-stale', 'no-cluster', 'allow-cross-slot-keys', 'allow-key-locking'];

export const ScriptFlag = {
  noWrites: 1 << 0,
  allowOom: 1 << 1,
  allowStale: 1 << 2,
  noCluster: 1 << 3,
  allowCrossSlotKeys: 1 << 4,
  /** Only Upstash has it. It lets scripts on different keys run side by side, so it changes nothing here. */
  allowKeyLocking: 1 << 5,
  /** An EVAL without a `#!` line. It is let in, and each command that it calls is judged as it comes. */
  undeclared: 1 << 6,
} as const;

export function flagNamed(name: string, { emulate }: Settings): number | undefined {
  const flag = NAMES.includes(name) ? 1 << NAMES.indexOf(name) : undefined;
  return flag === ScriptFlag.allowKeyLocking && emulate !== 'upstash' ? undefined : flag;
}

export function flagNames(flags: number): string[] {
  return NAMES.filter((_, bit) => flags & (1 << bit));
}

/** The flags by which guards should judge a command that runs such a script. */
export function commandFlags(own: number, flags: number): number {
  if (flags & ScriptFlag.undeclared) return own;
  let result = own & ~(Flag.stale | Flag.may_replicate);
  if (!(flags & ScriptFlag.noWrites)) result |= flags & ScriptFlag.allowOom ? Flag.write : Flag.write | Flag.denyoom;
  if (!(flags & ScriptFlag.allowCrossSlotKeys)) result |= Flag.single_slot;
  return flags & ScriptFlag.allowStale ? result | Flag.stale : result;
}

/** The words of the first line, if it is a whole one, and the rest. The line break stays, so lines keep their numbers. */
export function splitShebang(source: string): { words: string[] | undefined; code: string } | undefined {
  const end = source.indexOf('\n');
  const line = source.slice(0, end);
  return end === -1 || line.includes('\0') ? undefined : { words: splitWords(line), code: source.slice(end) };
}

export function parseScript(source: string, settings: Settings): { flags: number; code: string } {
  if (!source.startsWith('#!')) return { flags: ScriptFlag.undeclared, code: source };
  const shebang = splitShebang(source);
  if (shebang === undefined) throw new ReplyError('ERR Invalid script shebang');
  if (shebang.words === undefined) throw new ReplyError('ERR Invalid engine in script shebang');
  const [engine, ...options] = shebang.words;
  if (engine !== '#!lua') throw new ReplyError(`ERR Unexpected engine in script shebang: ${engine}`);
  let flags = 0;
  for (const option of options) {
    if (!option.startsWith('flags=')) throw new ReplyError(`ERR Unknown lua shebang option: ${option}`);
    const names = option.slice('flags='.length);
    for (const name of names === '' ? [] : names.split(',')) {
      const flag = flagNamed(name, settings);
      if (flag === undefined) throw new ReplyError(`ERR Unexpected flag in script shebang: ${name}`);
      flags |= flag;
    }
  }
  return { flags, code: shebang.code };
}
