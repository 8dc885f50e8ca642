import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

function findChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const path = process.env.CHROMIUM ?? folders.map((folder) => join(folder, 'chromium')).find(existsSync);
  if (path === undefined) throw new Error('There is no chromium on the PATH. Install it, or name it in CHROMIUM.');
  return path;
}

export function launchChromium() {
  return chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
}
