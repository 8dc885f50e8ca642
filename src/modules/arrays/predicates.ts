/** The tests that ARGREP puts an element to. */
import type { Slice } from '../../util/bytes/slice.ts';
import { lowerCase } from '../../util/bytes/text.ts';
import { globMatches } from '../../util/glob.ts';
import { BACKREFERENCE } from '../../util/regex/posix.ts';
import { Regex } from '../../util/regex/regex.ts';
import { RegexSyntaxError } from '../../util/regex/syntax.ts';
import { ReplyError } from '../../util/reply-error.ts';

export const PREDICATE_KINDS = ['EXACT', 'MATCH', 'GLOB', 'RE'] as const;

/** Up to this length, a loop over an element's bytes is quicker than making a string of them. */
const SHORT = 128;
/** Few, since a DFA can take some megabytes. */
const KEPT_REGEXES = 4;

export interface Condition {
  readonly predicates: { readonly kind: (typeof PREDICATE_KINDS)[number]; readonly pattern: Slice }[];
  needsAll: boolean;
  ignoreCase: boolean;
}

type Matcher = (element: Slice) => boolean;

/** A server's last few regular expressions. Compiling one and building its DFA take longer than most searches. */
export class RecentRegexes {
  private readonly regexes = new Map<string, Regex>();

  compile(pattern: string, ignoreCase: boolean, patternsInCommand: number): Regex {
    if (patternsInCommand > 1) return Regex.posix(pattern, ignoreCase, patternsInCommand);
    const key = (ignoreCase ? 'i' : 's') + pattern;
    const known = this.regexes.get(key);
    if (known !== undefined) return known.renew();
    const regex = Regex.posix(pattern, ignoreCase);
    if (this.regexes.size === KEPT_REGEXES) this.regexes.clear();
    this.regexes.set(key, regex);
    return regex;
  }
}

export function matcherFor({ predicates, needsAll, ignoreCase }: Condition, recent: RecentRegexes): Matcher {
  const regexCount = predicates.filter(({ kind }) => kind === 'RE').length;
  const matchers = predicates.map(({ kind, pattern }): Matcher => {
    if (kind === 'GLOB') return (element) => globMatches(pattern, element, ignoreCase);
    if (kind === 'RE') return regexMatcher(pattern, ignoreCase, regexCount, recent);
    if (kind === 'EXACT' && !ignoreCase) return (element) => element.equals(pattern);
    const contains = substringMatcher(pattern, ignoreCase);
    return kind === 'MATCH' ? contains : (element) => element.length === pattern.length && contains(element);
  });
  if (matchers.length === 1) return matchers[0];
  return (element) => {
    for (const matches of matchers) if (matches(element) !== needsAll) return !needsAll;
    return needsAll;
  };
}

function substringMatcher(pattern: Slice, ignoreCase: boolean): Matcher {
  const textOf = (bytes: Slice): string => (ignoreCase ? lowerCase(bytes.toString()) : bytes.toString());
  const needle = textOf(pattern);
  return (element) => {
    if (element.length > SHORT) return textOf(element).includes(needle);
    const { buffer } = element;
    for (let at = element.start; at + needle.length <= element.end; at++) {
      let matched = 0;
      for (; matched < needle.length; matched++) {
        const byte = buffer[at + matched];
        if ((ignoreCase && byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte) !== needle.charCodeAt(matched)) break;
      }
      if (matched === needle.length) return true;
    }
    return false;
  };
}

function regexMatcher(pattern: Slice, ignoreCase: boolean, regexCount: number, recent: RecentRegexes): Matcher {
  if (pattern.length === 0) throw new ReplyError('ERR regular expression is empty');
  try {
    const regex = recent.compile(pattern.toString(), ignoreCase, regexCount);
    return (element) => regex.testBytes(element);
  } catch (error) {
    if (error === BACKREFERENCE) throw new ReplyError('ERR regular expression backreferences are not supported');
    throw error instanceof RegexSyntaxError
      ? new ReplyError(`ERR invalid regular expression: ${error.message}`)
      : error;
  }
}
