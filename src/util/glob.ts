import type { Slice } from './bytes/slice.ts';

const STAR = 0x2a;
const ANY = 0x3f;
const OPEN = 0x5b;
const CLOSE = 0x5d;
const NEGATE = 0x5e;
const RANGE = 0x2d;
const ESCAPE = 0x5c;
const MISMATCH = -1;

/**
 * Redis's glob patterns (`stringmatchlen`): `*`, `?`, `[a-z]`, `[^abc]` and `\` to escape.
 *
 * Every token but the star takes exactly one byte. So after a mismatch only the latest star has to backtrack,
 * and matching takes O(pattern length × text length) at worst.
 */
export function globMatches(pattern: Slice, text: Slice, ignoreCase = false): boolean {
  // To Redis, no pattern but the empty one matches the empty text. KEYS and SCAN special-case a lone `*`.
  if (text.length === 0) return pattern.length === 0;
  let token = 0;
  let afterStar = MISMATCH;
  let starEnd = 0;
  for (let at = 0; at < text.length; ) {
    if (token < pattern.length && pattern.at(token) === STAR) {
      afterStar = ++token;
      starEnd = at;
      if (token === pattern.length) return true;
      continue;
    }
    token = token < pattern.length ? matchToken(pattern, token, text.at(at++), ignoreCase) : MISMATCH;
    if (token !== MISMATCH) continue;
    if (afterStar === MISMATCH) return false;
    token = afterStar;
    at = starEnd = nextCandidate(pattern.at(token), text, starEnd + 1, ignoreCase);
  }
  while (token < pattern.length && pattern.at(token) === STAR) token++;
  return token === pattern.length;
}

/** Whether the pattern is `*`, which KEYS and SCAN take to mean everything, the empty name included. */
export function isLoneStar(pattern: Slice): boolean {
  return pattern.length === 1 && pattern.at(0) === STAR;
}

/** The first place from `from` on where the token after a star may match. A plain byte can be sought in a tight loop. */
function nextCandidate(token: number, { buffer, start, end }: Slice, from: number, ignoreCase: boolean): number {
  if (token === ANY || token === OPEN || token === ESCAPE || ignoreCase) return from;
  let at = start + from;
  while (at < end && buffer[at] !== token) at++;
  return at - start;
}

/** Where the next token starts, if the one at `at` takes `byte`. */
function matchToken(pattern: Slice, at: number, byte: number, ignoreCase: boolean): number {
  const token = pattern.at(at);
  if (token === ANY) return at + 1;
  if (token !== OPEN && token !== ESCAPE && !ignoreCase) return token === byte ? at + 1 : MISMATCH;
  if (token === OPEN) return matchClass(pattern, at + 1, byte, ignoreCase);
  const literal = token === ESCAPE && at + 1 < pattern.length ? at + 1 : at;
  return fold(pattern.at(literal), ignoreCase) === fold(byte, ignoreCase) ? literal + 1 : MISMATCH;
}

/** A class that is never closed ends with the pattern. */
function matchClass(pattern: Slice, start: number, byte: number, ignoreCase: boolean): number {
  const negated = start < pattern.length && pattern.at(start) === NEGATE;
  const wanted = fold(byte, ignoreCase);
  let found = false;
  let at = negated ? start + 1 : start;
  for (; at < pattern.length && pattern.at(at) !== CLOSE; at++) {
    const first = fold(pattern.at(at), ignoreCase);
    if (first === ESCAPE && at + 1 < pattern.length) {
      if (pattern.at(++at) === byte) found = true;
    } else if (at + 2 < pattern.length && pattern.at(at + 1) === RANGE) {
      at += 2;
      const last = fold(pattern.at(at), ignoreCase);
      if (wanted >= Math.min(first, last) && wanted <= Math.max(first, last)) found = true;
    } else if (first === wanted) {
      found = true;
    }
  }
  return found === negated ? MISMATCH : Math.min(at + 1, pattern.length);
}

/** Ranges compare lower-case letters as C's signed `char`, so bytes above 127 come before the others. */
function fold(byte: number, ignoreCase: boolean): number {
  const isFolded = ignoreCase && byte >= 0x41 && byte <= 0x5a;
  return ((isFolded ? byte + 0x20 : byte) << 24) >> 24;
}
