// Bundles the inspector's page, which the library and the command each carry as one string.
import { build } from 'esbuild';
import { noticesOf } from './notices.mjs';

let bundling;

export function bundlePage() {
  bundling ??= build({
    entryPoints: ['src/inspector/page/served.ts'],
    bundle: true,
    minify: true,
    target: 'es2023',
    loader: { '.css': 'text' },
    legalComments: 'none',
    write: false,
    metafile: true,
  }).then(({ outputFiles, metafile }) => noticesOf(metafile) + outputFiles[0].text);
  return bundling;
}

/** esbuild's options, with the page defined for src/inspector/http/inspector.ts. */
export async function withPage(options) {
  return { ...options, define: { ...options.define, 'globalThis.RESPLICA_PAGE': JSON.stringify(await bundlePage()) } };
}
