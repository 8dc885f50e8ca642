/** Snowball's English stemmer. */
export function loadPorter2(): { stem(word: string): string };
/** Snowball's stemmers for the other languages. */
export function loadSnowball(): { newStemmer(language: string): { stem(word: string): string } };
/** Gives the usual pronunciation of a word, and another. */
export function loadDoubleMetaphone(): (word: string) => [string, string];
