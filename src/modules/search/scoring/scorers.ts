/**
 * *Relevance*: a number for how well a document matches, by which results are ranked. Two ideas are behind it. A word
 * that a document repeats says more about it (*term frequency*). And a word that few documents have says more than one
 * that most have (*inverse document frequency*).
 *
 * TF-IDF multiplies the two. BM25, the default, corrects it twice: repeats earn less and less, up to a ceiling set by
 * `K1`; and a long document, which holds more words by chance, is marked down, by the share `B`.
 *
 * A scorer values the leaves of a match. The iterators add those up, and the scorer then finishes the sum.
 */
import { formatFixed } from '../../../util/numbers/double.ts';
import type { Document, DocumentTable } from '../indexes/documents.ts';
import type { DocumentIterator, Hit } from '../iterators/iterator.ts';
import { spread } from './proximity.ts';

/** Redis has these as 32-bit floats, which shows in the digits of a score. */
const K1 = Math.fround(1.2);
const K1_PLUS_1 = Math.fround(K1 + 1);
const B = 0.75;

export interface ScoringOptions {
  /** What HAMMING compares each document's payload with. */
  readonly payload: string | undefined;
  readonly tanhFactor: number;
}

/** A line of EXPLAINSCORE, with the lines for its parts if it has any. */
export type Explanation = string | readonly [string, readonly Explanation[]];

export abstract class Scorer {
  /** Whether an OR is worth its best part, and not their sum. */
  readonly takesBest: boolean = false;
  protected document!: Document;
  protected readonly averageLength: number;

  constructor(
    protected readonly documents: DocumentTable,
    protected readonly options: ScoringOptions,
  ) {
    this.averageLength = documents.totalLength / documents.size || 0;
  }

  /** The iterator must stand on the document. */
  score(document: Document, match: DocumentIterator): number {
    this.document = document;
    return this.finish(match.score(this), match);
  }

  explain(document: Document, match: DocumentIterator): Explanation {
    const total = decimals(this.score(document, match));
    const line = `Final score ${total} : words ${decimals(match.score(this))}, document score ${decimals(document.score)}`;
    return [line, [this.explainPart(match)]];
  }

  abstract leaf(hit: Hit): number;
  protected abstract finish(sum: number, match: DocumentIterator): number;

  private explainPart(part: DocumentIterator): Explanation {
    const [score, weight] = [part.score(this), part.weight].map(decimals);
    const parts = part.parts();
    if (parts.length > 0)
      return [`(${score} = Weight ${weight} * children)`, parts.map((each) => this.explainPart(each))];
    const { term, frequency, documentFrequency } = part.hit();
    const facts = `F ${frequency}, in ${documentFrequency} of ${this.documents.size} documents`;
    return `${term}: (${score} = Weight ${weight}, ${facts}, Doc Len ${this.document.length})`;
  }
}

class Bm25 extends Scorer {
  leaf({ kind, frequency, documentFrequency }: Hit): number {
    if (kind === 'filter') return 0;
    const { size } = this.documents;
    const idf = kind === 'term' ? Math.log(1 + (size - documentFrequency + 0.5) / (documentFrequency + 0.5)) : 1;
    const lengthShare = this.averageLength > 0 ? (B * this.document.length) / this.averageLength : B;
    return (idf * frequency * K1_PLUS_1) / (frequency + K1 * (1 - B + lengthShare));
  }

  protected finish(sum: number): number {
    return this.document.score * sum;
  }
}

/** Squeezed to lie between 0 and 1. */
class Bm25Tanh extends Bm25 {
  protected override finish(sum: number): number {
    return Math.tanh(super.finish(sum) / this.options.tanhFactor);
  }
}

class TfIdf extends Scorer {
  leaf(hit: Hit): number {
    return hit.frequency * this.idf(hit);
  }

  protected get norm(): number {
    return this.document.maxFrequency;
  }

  protected finish(sum: number, match: DocumentIterator): number {
    if (this.norm === 0) return 0;
    return (this.document.score * sum) / this.norm / spread(match.parts().map((part) => part.positions()));
  }

  protected idf({ kind, documentFrequency }: Hit): number {
    return kind === 'term' ? Math.floor(Math.log2(1 + (this.documents.size + 1) / documentFrequency)) : 1;
  }
}

class TfIdfByLength extends TfIdf {
  protected override get norm(): number {
    return this.document.length;
  }
}

/** What Redis called BM25 before it had the standard one. It takes no notice of the document's own length. */
class OldBm25 extends TfIdf {
  override leaf(hit: Hit): number {
    return super.leaf(hit) / (hit.frequency + K1 * (0.5 + 0.5 * this.averageLength));
  }

  protected override get norm(): number {
    return 1;
  }
}

class DisMax extends Scorer {
  override readonly takesBest = true;

  leaf({ frequency }: Hit): number {
    return frequency;
  }

  protected finish(sum: number): number {
    return sum;
  }
}

class DocumentScore extends DisMax {
  protected override finish(): number {
    return this.document.score;
  }
}

/** The fewer bits of the two payloads differ, the higher. */
class Hamming extends DisMax {
  protected override finish(): number {
    const [ours, theirs] = [this.document.payload, this.options.payload];
    if (!ours || ours.length !== theirs?.length) return 0;
    let differing = 0;
    for (let i = 0; i < ours.length; i++) {
      for (let bits = ours.charCodeAt(i) ^ theirs.charCodeAt(i); bits !== 0; bits &= bits - 1) differing++;
    }
    return 1 / (differing + 1);
  }
}

export const DEFAULT_SCORER = 'BM25STD';
/** BM25STD, with each score divided by the highest. The caller does that, since it takes all the results. */
export const NORMALIZED_SCORER = 'BM25STD.NORM';

export const SCORERS = new Map<string, new (documents: DocumentTable, options: ScoringOptions) => Scorer>([
  [DEFAULT_SCORER, Bm25],
  [NORMALIZED_SCORER, Bm25],
  ['BM25STD.TANH', Bm25Tanh],
  ['TFIDF', TfIdf],
  ['TFIDF.DOCNORM', TfIdfByLength],
  ['BM25', OldBm25],
  ['DISMAX', DisMax],
  ['DOCSCORE', DocumentScore],
  ['HAMMING', Hamming],
]);

function decimals(value: number): string {
  return Number.isFinite(value) ? formatFixed(Math.abs(value), 2) : String(value);
}
