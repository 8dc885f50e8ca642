/** Snowball's English stemmer. */
export function loadPorter2(): { stem(word: string): string };
/** Gives the usual pronunciation of a word, and another. */
export function loadDoubleMetaphone(): (word: string) => [string, string];
