/** A page of each module's type. Most are read by the module's own commands, whose replies are bounded. */
import type { SuggestionsView } from '../../modules/search/suggestions/suggestions.ts';
import type { PlainReply } from '../../protocol/read-reply.ts';
import type { ValueView } from '../../store/value.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { Content, Point, Row, Section, Text } from '../api.ts';
import { elements, type Look } from './core-values.ts';
import { clip, counted, PAGE_ROWS } from './text.ts';

const CHART_POINTS = 1000;
const VECTOR_VALUES = 8;
const LAST_ARRAY_INDEX = '18446744073709551614';

export function timeSeriesContent(look: Look): Content {
  const info = infoOf(look, 'TS.INFO');
  const before = look.cursor || '+';
  const samples = listOf(look, 'TS.REVRANGE', '-', before, 'COUNT', CHART_POINTS) as PlainReply[][];
  const points = samples.map(([time, value]): Point => [Number(time), Number(String(value))]);
  const rows = samples.slice(0, PAGE_ROWS).map((sample) => sample.map(textOf));
  const labels = (info.get('labels') as PlainReply[][]).map(([name, value]) => [textOf(name), textOf(value)]);
  const shown = ['retentionTime', 'duplicatePolicy', 'chunkCount', 'chunkType', 'sourceKey'];
  const sections: Section[] = [
    { kind: 'series', points: points.filter(([, value]) => Number.isFinite(value)).reverse() },
    factsOf(info, shown),
    ...(labels.length > 0
      ? [{ kind: 'table', title: 'Labels', columns: ['Label', 'Value'], rows: labels } as const]
      : []),
    { ...elements(['Timestamp', 'Value'], rows), title: 'Samples, newest first' },
  ];
  return {
    size: counted(String(info.get('totalSamples')), 'sample'),
    sections,
    next: samples[PAGE_ROWS]?.[0]?.toString(),
  };
}

export function arrayContent(look: Look): Content {
  const info = infoOf(look, 'ARINFO');
  const found = listOf(look, 'ARSCAN', look.cursor || 0, LAST_ARRAY_INDEX, 'LIMIT', PAGE_ROWS + 1) as PlainReply[][];
  const rows = found.slice(0, PAGE_ROWS).map((pair) => pair.map(textOf));
  const sections = [
    factsOf(info, ['count', 'len', 'next-insert-index', 'slices']),
    elements(['Index', 'Element'], rows),
  ];
  return { size: counted(String(info.get('count')), 'element'), sections, next: found[PAGE_ROWS]?.[0]?.toString() };
}

export function vectorSetContent(look: Look): Content {
  const info = infoOf(look, 'VINFO');
  const names = (listOf(look, 'VRANGE', look.cursor || '-', '+', PAGE_ROWS + 1) as Buffer[]).map(latin1);
  const rows = names.slice(0, PAGE_ROWS).map((name): Row => {
    const vector = listOf(look, 'VEMB', name);
    const start = vector.slice(0, VECTOR_VALUES).map((value) => Number(Number(String(value)).toPrecision(3)));
    const attributes = look.viewer.peek(look.db, 'VGETATTR', look.key, name);
    return [clip(name), `[${start.join(', ')}${vector.length > VECTOR_VALUES ? ', ...' : ''}]`, textOf(attributes)];
  });
  const sections = [
    factsOf(info, ['vector-dim', 'quant-type', 'max-level']),
    elements(['Element', 'Vector', 'Attributes'], rows),
  ];
  const next = names.length > PAGE_ROWS ? `[${names[PAGE_ROWS]}` : undefined;
  return { size: counted(String(info.get('size')), 'vector'), sections, next };
}

export function filterContent(command: 'BF.INFO' | 'CF.INFO', look: Look): Content {
  const info = infoOf(look, command);
  return { size: counted(String(info.get('Number of items inserted')), 'item'), sections: [factsOf(info)] };
}

export function countMinContent(look: Look): Content {
  const info = infoOf(look, 'CMS.INFO');
  return { size: counted(String(info.get('count')), 'occurrence'), sections: [factsOf(info)] };
}

export function topKContent(look: Look): Content {
  const leaders = pairsOf(listOf(look, 'TOPK.LIST', 'WITHCOUNT'));
  const bars = leaders.slice(0, PAGE_ROWS).map(([item, count]) => [textOf(item), Number(count)] as const);
  const sections = [factsOf(infoOf(look, 'TOPK.INFO')), { kind: 'bars', title: 'Estimated counts', bars } as const];
  return { size: counted(leaders.length, 'leader'), sections };
}

/** A query would merge the digest's buffer, which shows in its memory, so this reads the centroids instead. */
export function tDigestContent(digest: ValueView, look: Look): Content {
  look.viewer.require('TDIGEST.QUANTILE', look.key, 0);
  const { centroids } = digest.toPlain() as unknown as { centroids: { mean: number; weight: number }[] };
  const total = centroids.reduce((sum, { weight }) => sum + weight, 0);
  let below = 0;
  const points = centroids.map(({ mean, weight }): Point => {
    below += weight;
    return [mean, (100 * (below - weight / 2)) / total];
  });
  const every = Math.ceil(points.length / CHART_POINTS);
  const chart = {
    kind: 'distribution',
    title: 'Percentile by value',
    points: points.filter((_, i) => i % every === 0),
  } as const;
  return { size: counted(total, 'observation'), sections: [chart, factsOf(infoOf(look, 'TDIGEST.INFO'))] };
}

export function suggestionsContent(suggestions: SuggestionsView, { viewer, key, cursor }: Look): Content {
  viewer.require('FT.SUGGET', key, '');
  const found = suggestions.listFrom(cursor, PAGE_ROWS + 1);
  const rows = found.slice(0, PAGE_ROWS).map(({ text, score, payload }) => [text, String(score), clip(payload)]);
  const sections = [elements(['Suggestion', 'Score', 'Payload'], rows)];
  return { size: counted(suggestions.size, 'suggestion'), sections, next: found[PAGE_ROWS]?.text };
}

function listOf({ viewer, db, key }: Look, command: string, ...words: (string | number)[]): PlainReply[] {
  return viewer.peek(db, command, key, ...words) as PlainReply[];
}

function infoOf(look: Look, command: string): Map<string, PlainReply> {
  return new Map(pairsOf(listOf(look, command)).map(([name, value]) => [String(name), value]));
}

function pairsOf(items: readonly PlainReply[]): PlainReply[][] {
  return Array.from({ length: items.length / 2 }, (_, i) => items.slice(2 * i, 2 * i + 2));
}

/** `chunkCount` and `slice-size` become "Chunk count" and "Slice size". */
function factsOf(info: ReadonlyMap<string, PlainReply>, shown = [...info.keys()]): Section {
  const facts = [...info]
    .filter(([name]) => shown.includes(name))
    .map(([name, value]) => {
      const words = name.replace(/(?<=[a-z])(?=[A-Z])|-/g, ' ').toLowerCase();
      return [words[0].toUpperCase() + words.slice(1), value === null ? 'none' : textOf(value)] as const;
    });
  return { kind: 'facts', facts };
}

function latin1(bytes: Buffer): string {
  return bytes.toString('latin1');
}

function textOf(reply: PlainReply): Text {
  return Buffer.isBuffer(reply) ? clip(Slice.of(reply)) : String(reply ?? '');
}
