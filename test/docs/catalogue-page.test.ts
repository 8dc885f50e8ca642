import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Config } from '../../src/config/config.ts';
import { Server } from '../../src/server.ts';

const HEADING = '\n## Command table\n';
const OPENING = `Generated from the declarations by \`npm test -- catalogue-page -u\`. "Since" is the version of Redis, or for \`bf\` of
RedisBloom. Each command with subcommands also has \`HELP\`. Sentinels have \`SENTINEL\` as well.`;

const title = ({ name }) => name.replace('|', ' ').toUpperCase();

/** The columns are padded as the formatter would pad them. */
function table(group, commands) {
  const head = ['command', 'since', 'what it does'];
  const body = commands
    .toSorted((a, b) => (title(a) < title(b) ? -1 : 1))
    .map((each) => [`\`${title(each)}\``, each.spec.since, each.spec.summary]);
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((row) => row[column].length)));
  const rows = [head, widths.map((width) => '-'.repeat(width)), ...body];
  const lines = rows.map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`);
  return [`### ${group}`, '', ...lines].join('\n');
}

test('the table in docs/compatibility.md follows the declarations', async () => {
  const commands = new Server(new Config({})).engine.commands.all.filter(
    ({ name, subcommands, arity }) => !name.endsWith('|help') && (subcommands === undefined || arity === -1),
  );
  const groups = [...new Set(commands.map(({ group }) => group))].sort();
  const tables = groups.map((name) =>
    table(
      name,
      commands.filter(({ group }) => group === name),
    ),
  );
  const [prose] = readFileSync('docs/compatibility.md', 'utf8').split(HEADING);
  await expect(`${prose}${HEADING}\n${[OPENING, ...tables].join('\n\n')}\n`).toMatchFileSnapshot(
    '../../docs/compatibility.md',
  );
});
