import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PAGES = [
  'README.md',
  'test/reference/README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const exists = (path) => existsSync(join(ROOT, path));
const withoutCode = (text) => text.replace(/^```.*?^```/gms, '');
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, capture]) => capture);

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page) {
  return captures(withoutCode(read(page)), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe.each(PAGES)('%s', (page) => {
  test('links only to files and headings that exist', () => {
    const broken = captures(withoutCode(read(page)), /\]\((?!\w+:)([^)\s]+)\)/g).filter((link) => {
      const [path, anchor] = link.split('#');
      const target = path === '' ? page : join(dirname(page), path);
      return !exists(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test('names only source paths that exist', () => {
    const text = read(page);
    const fromRoot = captures(text, /(?<=[\s`])((?:src|test|bench|docs|\.tools|\.ci)\/[\w./-]*[\w/])/g);
    const abbreviated = captures(text, /`((?:[\w-]+\/)+[\w-]+(?:\.ts|\/))`/g);
    const missing = [
      // Vitest takes the start of a file's name as a filter.
      ...fromRoot.filter((path) => !exists(path) && !exists(`${path}.test.ts`)),
      ...abbreviated.filter((path) => !['.', 'src', dirname(page)].some((base) => exists(join(base, path)))),
    ];
    expect(missing).toEqual([]);
  });
});
