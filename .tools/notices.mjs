// The licences of the packages in a bundle ask that their notices go with every copy.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

/** A comment with the notice of each package that esbuild's metafiles list. */
export function noticesOf(...metafiles) {
  const files = metafiles.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = ['.', ...[...folders].sort()].map(noticeOf).join('\n\n----\n\n');
  return `/*! This file holds the following works.\n\n${notices.replaceAll('*/', '* /')}\n*/\n`;
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  const text = file ? readFileSync(join(folder, file), 'utf8').trim() : `By ${author.name ?? author}.`;
  return `${name} ${version} (${license})\n\n${text}`;
}
