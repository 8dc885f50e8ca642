import { showFrame } from '../support/resp.ts';

/** Compares each of Redis's commands and subcommands by COMMAND INFO, prints those that differ or are missing, and counts them. */
export async function compareCatalogues(subjects) {
  const [redis, resplica] = await Promise.all(subjects.map(catalogueOf));
  const differing = [...redis].filter(([name, entry]) => resplica.get(name) !== entry);
  for (const [name, entry] of differing)
    console.log(`COMMAND INFO ${name}\n  Redis:    ${entry}\n  resplica: ${resplica.get(name) ?? 'missing'}`);
  const topLevel = [...redis.keys()].filter((name) => !name.includes('|'));
  const shared = topLevel.filter((name) => resplica.has(name));
  console.log(
    `${shared.length} of Redis's ${topLevel.length} commands are declared, ${differing.length} missing or different`,
  );
  return differing.length;
}

async function catalogueOf(subject) {
  const { items } = await subject.ask('COMMAND');
  const entries = items.flatMap((entry) => [entry, ...entry.items[9].items]);
  return new Map(entries.map(({ items: fields }) => [fields[0].text, describe(fields)]));
}

/** A key spec's notes are prose, and resplica has its own documentation. */
function describe(fields) {
  const keySpecs = fields[8].items.map(({ items }) => items.slice(items[0].text === 'notes' ? 2 : 0));
  return [...fields.slice(1, 8), ...keySpecs.flat()].map(showFrame).join(' ');
}
