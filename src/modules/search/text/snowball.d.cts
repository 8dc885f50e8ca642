/** Snowball's stemmers for the languages other than English. */
export function loadSnowball(): { newStemmer(language: string): { stem(word: string): string } };
