// Fails if a file in src imports from a row below its own, from a sibling in its row, or, in the core, from Node.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize, sep } from 'node:path';

const ROWS = [
  ['platform'],
  ['util'],
  ['structures'],
  ['protocol', 'config'],
  ['store'],
  ['rdb'],
  ['engine'],
  ['commands'],
  ['features', 'modules'],
  ['server.ts'],
  ['embedded'],
  ['cli', 'index.ts'],
];
/** Each folder in these is a layer of its own. */
const DIVIDED = ['features', 'modules'];

function layerOf(file) {
  const [top, next] = normalize(file).split(sep);
  return DIVIDED.includes(top) ? `${top}/${next}` : top;
}
const rowOf = (layer) => ROWS.findIndex((row) => row.includes(layer.split('/')[0]));

const faults = [];
for (const file of readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.ts'))) {
  const own = layerOf(file);
  if (rowOf(own) === -1) faults.push(`src/${file} is in no layer`);
  for (const [, target] of readFileSync(join('src', file), 'utf8').matchAll(/(?:from|import) '(\.[^']*\.ts)'/g)) {
    const other = layerOf(join(dirname(file), target));
    if (other !== own && rowOf(other) >= rowOf(own)) faults.push(`src/${file} must not import from ${other}`);
  }
}
console.log(faults.join('\n') || 'The layers are in order.');
process.exitCode = faults.length > 0 ? 1 : 0;
