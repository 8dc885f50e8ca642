import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addDoubleDoubles, parseDecimal } from '../../../src/modules/arrays/double-double.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { addLongDouble, parseLongDouble } from '../../../src/util/numbers/long-double.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';

const SCALE = 200;
const exactly = ({ significand, exponent }) => significand << BigInt(exponent + SCALE);
const exactlyBoth = ({ high, low }) => BigInt(high * 2 ** SCALE) + BigInt(low * 2 ** SCALE);

const decimal = fc.oneof(
  fc.constantFrom('0.1', '0.9', '-0.1', '0.3', '0.7', '1.0', '-0.0000000001'),
  fc.stringMatching(/^-?\d{1,6}\.\d{0,6}[1-9]$/),
);

test('decimals are read and summed to the same bits as 80-bit floats', { timeout: FUZZ_TIMEOUT }, () => {
  fuzz(
    fc.property(fc.array(decimal.map(Slice.from), { minLength: 2 }), ([first, ...others]) => {
      let quick = parseDecimal(first);
      let slow = parseLongDouble(first);
      for (const text of others) {
        expect(exactlyBoth(quick)).toBe(exactly(slow));
        quick = addDoubleDoubles(quick, parseDecimal(text));
        slow = addLongDouble(slow, parseLongDouble(text));
        if (quick === undefined) break;
      }
    }),
    1000,
  );
});
