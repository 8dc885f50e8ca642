import { loadSnowball } from './snowball.cjs';

export function snowballStemmer(language: string): (word: string) => string {
  const stemmer = loadSnowball().newStemmer(language);
  return (word) => stemmer.stem(word);
}
