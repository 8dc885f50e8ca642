// Checks the layout of a source folder (src, unless another is given), and fails if
// - a file imports from a row below its own, or from a sibling in its row; or
// - a file outside the folders that face the runtime imports from Node, or names one of Node's globals.
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix, sep } from 'node:path';
import { transformSync } from 'esbuild';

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
  ['inspector'],
  ['embedded'],
  ['playground'],
  ['cli', 'entry points'],
];
/** Each folder in these is a layer of its own. */
const DIVIDED = ['features', 'modules'];
/** The only imports between siblings. */
const ALLOWED_SIBLINGS = { 'modules/search': ['modules/json', 'modules/vector-sets'] };
const MAY_USE_NODE = ['platform', 'embedded/runners', 'inspector/page', 'playground', 'cli', 'entry points'];
/** `Buffer` is not here, since a polyfill can stand in for it. The timers are, since test runners fake the global ones. */
const NODE_GLOBALS = [
  ...['process', 'global', 'require', '__dirname', '__filename', 'performance'],
  ...['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'setImmediate', 'clearImmediate'],
];
const IMPORT = /(?:^(?:import|export)\b[^;'"`=(]*|\b(?:import|require)\()['"]([^'"]+)['"]/gm;

function layerOf(file) {
  const [top, next] = file.split('/');
  if (next === undefined && top !== 'server.ts') return 'entry points';
  if (top === 'inspector' && next === 'playground') return next;
  return DIVIDED.includes(top) ? `${top}/${next}` : top;
}

const rowOf = (layer) => ROWS.findIndex((row) => row.includes(layer.split('/')[0]));

function mayImport(own, other) {
  if (other === own || ALLOWED_SIBLINGS[own]?.includes(other)) return true;
  return rowOf(other) < rowOf(own);
}

/** esbuild's `define` replaces only true globals: not a local, a property, or a word in a comment or a string. */
function globalsIn(source) {
  const suspects = NODE_GLOBALS.filter((name) => source.includes(name));
  if (suspects.length === 0) return [];
  const define = Object.fromEntries(suspects.map((name) => [name, `GLOBAL$${name}$`]));
  for (const name of suspects) define[`globalThis.${name}`] = define[name];
  const { code } = transformSync(source, { loader: 'ts', define });
  return suspects.filter((name) => code.includes(define[name]));
}

function* faultsOf(file, source) {
  const own = layerOf(file);
  if (rowOf(own) === -1) return yield 'is in no layer';
  const isPortable = !MAY_USE_NODE.some((place) => own === place || file.startsWith(`${place}/`));
  for (const [, specifier] of source.matchAll(IMPORT)) {
    const target = posix.join(posix.dirname(file), specifier);
    if (!specifier.startsWith('.')) {
      if (isPortable && isBuiltin(specifier)) yield `must reach ${specifier} through platform`;
    } else if (target === 'platform/builtins.ts') {
      if (isPortable) yield "must not load Node's modules itself";
    } else if (!target.startsWith('../') && !mayImport(own, layerOf(target))) {
      yield `must not import from ${layerOf(target)}`;
    }
  }
  if (!isPortable) return;
  for (const name of globalsIn(source)) yield `must not use the global ${name}`;
  if (/\bNodeJS\.[A-Z]/.test(source)) yield 'must not use the types of NodeJS';
}

const root = process.argv[2] ?? 'src';
const faults = new Set();
for (const name of readdirSync(root, { recursive: true }).filter((each) => each.endsWith('.ts'))) {
  const file = name.replaceAll(sep, '/');
  for (const fault of faultsOf(file, readFileSync(`${root}/${file}`, 'utf8'))) faults.add(`${root}/${file} ${fault}`);
}
console.log([...faults].join('\n') || 'The layers are in order.');
process.exitCode = faults.size > 0 ? 1 : 0;
