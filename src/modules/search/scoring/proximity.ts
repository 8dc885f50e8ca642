/** How close together the words of a match stand. Each word comes as its ascending positions in the document. */

/** The *slop* is how many other words may stand between them in all. An exact phrase has 0, and is in order. */
export interface Proximity {
  readonly slop: number;
  readonly isInOrder: boolean;
}

type Positions = readonly number[];

export function areNear(words: readonly Positions[], { slop, isInOrder }: Proximity): boolean {
  if (words.length < 2) return true;
  const maxSpan = slop + words.length - 1;
  return isInOrder ? followEachOther(words, maxSpan) : fitWindow(words, maxSpan);
}

/** From each place of the first word, every other takes its earliest place that is not before its predecessor's. */
function followEachOther(words: readonly Positions[], maxSpan: number): boolean {
  const cursors = words.map(() => 0);
  for (const start of words[0]) {
    let last = start;
    for (let i = 1; i < words.length; i++) {
      while (words[i][cursors[i]] < last) cursors[i]++;
      if (cursors[i] === words[i].length) return false;
      last = words[i][cursors[i]];
    }
    if (last - start <= maxSpan) return true;
  }
  return false;
}

/** A window over one place of each word can only narrow when its first word moves on. */
function fitWindow(words: readonly Positions[], maxSpan: number): boolean {
  const cursors = words.map(() => 0);
  for (;;) {
    let [first, low, high] = [0, Infinity, 0];
    words.forEach((positions, i) => {
      const position = positions[cursors[i]];
      if (position < low) [first, low] = [i, position];
      high = Math.max(high, position);
    });
    if (low < high && high - low <= maxSpan) return true;
    if (++cursors[first] === words[first].length) return false;
  }
}

/** What TF-IDF divides a score by: 1 for neighbours, and more the farther each part is from the next. */
export function spread(parts: readonly Positions[]): number {
  const words = parts.filter(({ length }) => length > 0);
  let squares = 0;
  for (let i = 1; i < words.length; i++) squares += leastDistance(words[i - 1], words[i]) ** 2;
  return squares > 0 ? Math.floor(Math.sqrt(squares)) : Math.max(parts.length - 1, 1);
}

function leastDistance(a: Positions, b: Positions): number {
  let least = Infinity;
  for (let i = 0, j = 0; i < a.length && j < b.length && least > 1; ) {
    least = Math.min(least, Math.abs(a[i] - b[j]));
    if (a[i] < b[j]) i++;
    else j++;
  }
  return least;
}
