/**
 * Which of two files is the newer, told from what is written in them. File times cannot tell: a copy or a chmod changes
 * them.
 *
 * The data's history is a chain of *spans*. A span has a random id, and a position that grows with each write. A new
 * one begins at every start, and whenever the AOF is switched on or off, so only one server ever advances a span. While
 * the AOF is on, the position counts its bytes, and so the size of the files says how far they reach. Otherwise it
 * counts changes. Every dump and every manifest carries its *lineage*, the spans that led to it:
 *
 *     the AOF    a:40 b:900         a bare start loaded a:40, appended some writes, and was killed
 *     the dump   a:40 b:900 c:3     a start with --save loaded that AOF, and saved two more changes
 *
 * One file *contains* another if its lineage passes through the point at which the other's ends. Here the dump contains
 * the AOF, so the dump is loaded and the AOF may be replaced. If neither contains the other, the history has forked.
 * This is a version vector, and much like PostgreSQL's timelines.
 */
import type { Engine } from '../../engine/engine.ts';
import { Random } from '../../util/random.ts';

export interface Span {
  readonly id: string;
  readonly position: number;
}

/** Oldest first. */
export type Lineage = readonly Span[];

/** The auxiliary field of a dump, and the note in a manifest, that holds the lineage. */
export const LINEAGE_PROPERTY = 'resplica-history';
export const ID_DIGITS = 12;
/** Redis takes a manifest's lines only up to 1,024 bytes, so older spans are forgotten unless a file ends in them. */
const RECENT_SPANS = 24;

export function contains(lineage: Lineage, other: Lineage): boolean {
  const end = other.at(-1);
  return end !== undefined && lineage.some(({ id, position }) => id === end.id && position >= end.position);
}

/** The lineage with its end moved along the last span. */
export function advanced(lineage: Lineage, distance: number): Lineage {
  return lineage.map((span) => (span === lineage.at(-1) ? { ...span, position: span.position + distance } : span));
}

export function formatLineage(lineage: Lineage): string {
  return lineage.map(({ id, position }) => `${id}:${position}`).join(',');
}

export function parseLineage(text = ''): Lineage | undefined {
  const spans = text.split(',').map((word) => /^([0-9a-f]{1,16}):(-?\d{1,15})$/.exec(word));
  return spans.every((span) => span !== null) ? spans.map(([, id, at]) => ({ id, position: Number(at) })) : undefined;
}

type Holder = 'dump' | 'next dump' | 'aof' | 'next aof';

/** The lineage of the data in memory. */
export class History {
  private past: Lineage = [];
  /** The id of the span that each file ends in. */
  private readonly ends = new Map<Holder, string | undefined>();
  /** Not the server's own, whose seed would give two runs the same ids. */
  private readonly random = new Random();
  private current: () => Span;

  constructor(private readonly engine: Engine) {
    this.current = this.newSpan();
  }

  get lineage(): Lineage {
    return [...this.past, this.current()];
  }

  /** Begins a span, whose position follows the counter: by default, that of changes. */
  branch(counter?: () => number): void {
    const held = [...this.ends.values()];
    this.past = this.lineage.filter(({ id }, i, all) => i >= all.length - RECENT_SPANS || held.includes(id));
    this.current = this.newSpan(counter);
  }

  /** The data now follows on from this file's. */
  inherit(holder: Holder, lineage: Lineage): void {
    const known = this.lineage;
    this.past = [...lineage.filter((span) => !contains(known, [span])), ...this.past];
    this.hold(holder, lineage);
  }

  /** A file ends where this lineage does, so that span must not be forgotten. */
  hold(holder: Holder, lineage: Lineage = this.lineage): Lineage {
    this.ends.set(holder, lineage.at(-1)?.id);
    return lineage;
  }

  private newSpan(counter = (): number => this.engine.store.dirty): () => Span {
    const id = this.random.hex(ID_DIGITS);
    const origin = counter() - 1;
    return () => ({ id, position: counter() - origin });
  }
}
