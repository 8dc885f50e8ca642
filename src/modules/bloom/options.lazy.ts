/** What a filter is made from when the command does not say. The refusals are in RedisBloom's words. */
import { type Kind, refuse } from '../../config/kinds.ts';
import { option, settingOf } from '../../config/option.ts';
import type { Call } from '../../engine/call.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { formatDouble, parseDouble } from '../../util/numbers/double.ts';
import { parseInt64 } from '../../util/numbers/int64.ts';
import { HIGHEST_ERROR_RATE, MAX_BUCKET_SIZE, MAX_CAPACITY, MAX_EXPANSION, MAX_KICKS } from './limits.ts';

const errorRate: Kind<number> = {
  initial: 0.01,
  parse(text) {
    const rate = parseDouble(Slice.from(text)) ?? refuse('Invalid value for `bf-error-rate`');
    if (rate <= 0 || rate >= 1) refuse('Value for `bf-error-rate` must be in the range (0.000000, 1.000000)');
    return Math.min(rate, HIGHEST_ERROR_RATE);
  },
  format: formatDouble,
};

function ranged(name: string, initial: number, min: number, max: number): Kind<number> {
  return {
    initial,
    parse(text) {
      const value = parseInt64(Slice.from(text)) ?? refuse(`Invalid value for \`${name}\``);
      if (value < min || value > max) refuse(`Value for \`${name}\` must be in the range [${min}, ${max}]`);
      return Number(value);
    },
    format: String,
  };
}

export const OPTIONS = {
  'bf-error-rate': option(errorRate, "A new Bloom filter's rate of false positives."),
  'bf-initial-size': option(ranged('bf-initial-size', 100, 1, MAX_CAPACITY), "A new Bloom filter's capacity."),
  'bf-expansion-factor': option(
    ranged('bf-expansion-factor', 2, 0, MAX_EXPANSION),
    'How many times larger each new layer of a Bloom filter is. With 0 the filter does not grow.',
  ),
  'cf-bucket-size': option(
    ranged('cf-bucket-size', 2, 1, MAX_BUCKET_SIZE),
    'The fingerprints in a bucket of a new cuckoo filter.',
  ),
  'cf-initial-size': option(ranged('cf-initial-size', 1024, 2, MAX_CAPACITY), "A new cuckoo filter's capacity."),
  'cf-max-iterations': option(
    ranged('cf-max-iterations', 20, 1, MAX_KICKS),
    'How many fingerprints a new cuckoo filter moves to make room before it grows.',
  ),
  'cf-expansion-factor': option(
    ranged('cf-expansion-factor', 1, 0, MAX_EXPANSION),
    'How many times larger each new table of a cuckoo filter is. With 0 the filter does not grow.',
  ),
  'cf-max-expansions': option(
    ranged('cf-max-expansions', 32, 1, 65536),
    'A cuckoo filter with this many tables takes no more items.',
  ),
};

export function setting({ engine }: Call, name: keyof typeof OPTIONS): number {
  return settingOf(engine.settings, OPTIONS, name);
}
