/**
 * What depends on a text's language. A *stemmer* strips a word's endings by rule, so that `running` and `runs` meet as
 * `run`. The rules are Snowball's, as in Redis. Chinese has no endings, but no spaces either, so it needs its own tokenizer.
 */
import { toByteString, toText } from '../../../util/bytes/slice.ts';
import { lowerCase } from '../../../util/bytes/text.ts';
import { notSupported } from '../errors.ts';
import { loadDoubleMetaphone, loadPorter2 } from './packages.cjs';
import { snowballStemmer } from './snowball.lazy.ts';
import { type Tokenizer, type TokenVisitor, tokenize } from './tokenizer.ts';

/** In the order of their numbers in an RDB file. */
export const LANGUAGE_NAMES: readonly string[] =
  `english arabic basque catalan chinese danish dutch finnish french german
  greek hindi hungarian italian indonesian irish lithuanian nepali norwegian portuguese romanian russian spanish swedish
  tamil turkish armenian serbian yiddish`.split(/\s+/);

const WITHOUT_STEMMER = ['greek', 'hindi', 'indonesian', 'lithuanian', 'nepali', 'serbian', 'yiddish'];
/** No word is longer. Stemmers and Metaphone are not written for a megabyte of letters. */
const MAX_WORD_BYTES = 256;
const MAX_SOUNDS = 4;
const ASCII = /^[ -~]*$/;

/** Beside its word, a token is indexed under these marks by its stem, its sound and its groups of synonyms. */
export const Mark = { stem: '+', sound: '<', synonym: '~' } as const;

export function isMarked(term: string): boolean {
  return term[0] === Mark.stem || term[0] === Mark.sound || term[0] === Mark.synonym;
}

export class Language {
  private stemText: ((word: string) => string) | undefined = undefined;
  readonly tokenize: Tokenizer;
  readonly isSegmented: boolean;

  constructor(readonly name: string) {
    this.isSegmented = name === 'chinese';
    this.tokenize = this.isSegmented ? segment : tokenize;
  }

  get isSupported(): boolean {
    return !WITHOUT_STEMMER.includes(this.name);
  }

  stem(word: string): string {
    if (word.length > MAX_WORD_BYTES) return word;
    this.stemText ??= this.loadStemmer();
    return ASCII.test(word) && this === ENGLISH ? this.stemText(word) : toByteString(this.stemText(toText(word)));
  }

  /** English has a package of its own, a twentieth of the size of the other and many times as quick. */
  private loadStemmer(): (word: string) => string {
    if (this === ENGLISH) return loadPorter2().stem;
    if (this.isSegmented || !this.isSupported) return (word) => word;
    return snowballStemmer(this.name);
  }
}

/** They keep nothing but code, so servers share them. */
export const LANGUAGES: readonly Language[] = LANGUAGE_NAMES.map((name) => new Language(name));
export const [ENGLISH] = LANGUAGES;

export function findLanguage(name: string): Language | undefined {
  return LANGUAGES[LANGUAGE_NAMES.indexOf(lowerCase(name))];
}

export function requireSupported(language: Language): Language {
  if (!language.isSupported) throw notSupported(`LANGUAGE ${language.name}`);
  return language;
}

/** The marked term for how a word sounds, by Double Metaphone: `jon` and `john` are both `<JN`. */
export function soundOf(word: string): string | undefined {
  const [sounds] = loadDoubleMetaphone()(toText(word.slice(0, MAX_WORD_BYTES)));
  return sounds === '' ? undefined : Mark.sound + sounds.slice(0, MAX_SOUNDS);
}

let segmenter: Intl.Segmenter | undefined;

/** Cuts each run of letters further, by the dictionary that Node has for languages without spaces. */
function segment(text: string, visit: TokenVisitor): void {
  tokenize(text, (run, runStart, runEnd) => {
    if (ASCII.test(run)) return visit(run, runStart, runEnd);
    segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
    let start = runStart;
    for (const part of segmenter.segment(toText(run))) {
      const term = toByteString(part.segment);
      if (part.isWordLike) visit(term, start, Math.min(start + term.length, runEnd));
      start = Math.min(start + term.length, runEnd);
    }
  });
}
