// Fails if a file in src imports from a layer below its own, or from a sibling in the same row.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize, sep } from 'node:path';

const ROWS = [
  ['util'],
  ['structures'],
  ['protocol', 'config'],
  ['store'],
  ['rdb'],
  ['engine'],
  ['commands', 'persistence', 'replication', 'scripting', 'net'],
  ['server.ts'],
  ['testing'],
  ['cli', 'index.ts'],
];

const layerOf = (file) => normalize(file).split(sep)[0];
const rowOf = (layer) => ROWS.findIndex((row) => row.includes(layer));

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
