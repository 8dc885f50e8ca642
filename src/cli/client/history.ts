/** The lines typed at earlier prompts, newest first. Errors in reading or writing the file are ignored. */
import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { findOption, OPTIONS } from '../../config/options.ts';

export const HISTORY_SIZE = 1000;
const BEFORE_A_SECRET = /^(auth2?|setuser|auth-pass|sentinel-pass|primaryauth)$/i;

/** Any word counts, wherever it stands, so that a line with a typing mistake in it is kept out too. */
export function holdsSecret(line: string): boolean {
  return line.split(/[\s"']+/).some((word) => {
    const option = findOption(word);
    return BEFORE_A_SECRET.test(word) || (option !== undefined && OPTIONS[option].traits.includes('secret'));
  });
}

export function loadHistory(): string[] {
  try {
    return readFileSync(historyPath(), 'utf8').split('\n').filter(Boolean).reverse();
  } catch {
    return [];
  }
}

export function saveHistory(lines: readonly string[]): void {
  try {
    writeFileSync(historyPath(), `${lines.toReversed().join('\n')}\n`, { mode: 0o600 });
  } catch {
    // A home folder may be read-only.
  }
}

function historyPath(): string {
  return process.env.RESPLICA_HISTFILE ?? join(homedir(), '.resplica_history');
}
