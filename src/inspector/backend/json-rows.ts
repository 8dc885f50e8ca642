/** The rows of a JSON tree that the page has unfolded. Nothing that is folded away is walked. */
import type { JsonDocumentView } from '../../modules/json/document.ts';
import { JsonSerializer } from '../../modules/json/serializer.ts';
import { isArray, isContainer, isNumber, isObject, type Json } from '../../modules/json/tree.ts';
import { type Content, JSON_CHILDREN, type JsonRow, type Text } from '../api.ts';
import type { Look } from './core-values.ts';
import { clip, counted, MAX_TEXT_BYTES } from './text.ts';

/** Containers start out open until there are this many rows. */
const OPEN_ROWS = 60;
const MAX_ROWS = 5000;

export function jsonContent({ root }: JsonDocumentView, { viewer, key, unfolded }: Look): Content {
  viewer.require('JSON.GET', key);
  const chosen = new Map(unfolded);
  const serializer = new JsonSerializer();
  const rows: JsonRow[] = [];
  const textOf = (json: Json): Text => {
    if (typeof json !== 'string' || json.length <= MAX_TEXT_BYTES) return serializer.serialize(json).toString();
    return { start: `"${json.slice(0, MAX_TEXT_BYTES)}`, length: json.length };
  };
  const visit = (json: Json, place: Pick<JsonRow, 'path' | 'name' | 'depth' | 'isEditable'>, share: number): void => {
    if (!isContainer(json)) {
      const kind = typeof json === 'string' ? 'string' : isNumber(json) ? 'number' : 'literal';
      rows.push({ ...place, kind, text: textOf(json), length: 0, from: null });
      return;
    }
    const { path, depth } = place;
    const { length } = json;
    const choice = chosen.get(path);
    const wanted = choice !== undefined ? choice : depth === 0 || length <= share ? 0 : null;
    const from = wanted !== null && wanted >= length ? 0 : wanted;
    rows.push({ ...place, kind: isArray(json) ? 'array' : 'object', text: '', length, from });
    if (from === null) return;
    for (let i = from; i < Math.min(from + JSON_CHILDREN, length) && rows.length < MAX_ROWS; i++) {
      const name = isObject(json) ? clip(json.names[i]) : String(i);
      // A path drops the spaces that a quoted name starts with, and so would name another member.
      const isNamed = typeof name === 'string' && !name.startsWith(' ');
      const step = isObject(json) && isNamed ? `"${name.replace(/["\\]/g, '\\$&')}"` : i;
      const child = { path: `${path}[${step}]`, name, depth: depth + 1, isEditable: place.isEditable && isNamed };
      visit(json.at(i), child, share / Math.sqrt(length + 1));
    }
  };
  visit(root, { path: '$', name: '$', depth: 0, isEditable: true }, OPEN_ROWS);
  const size = isContainer(root) ? counted(root.length, isArray(root) ? 'item' : 'member') : '1 value';
  return { size, sections: [{ kind: 'json', rows }] };
}
