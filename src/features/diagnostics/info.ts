import { command } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Listing } from '../../engine/module.ts';
import { InfoTexts, linesOf } from './info-text.ts';

/** In Redis's order. */
const SECTIONS: readonly string[] = [
  ...['Server', 'Clients', 'Memory', 'Persistence', 'Threads', 'Stats', 'Replication', 'CPU', 'Hotkeys', 'Modules'],
  ...['Commandstats', 'Errorstats', 'Latencystats', 'Cluster', 'Keyspace', 'Keysizes'],
];
const SENTINEL_SECTIONS: readonly string[] = ['Server', 'Clients', 'Stats', 'CPU', 'Sentinel'];
const ONLY_ON_REQUEST: readonly string[] = ['commandstats', 'latencystats'];
/** A section is asked for, and its lines are declared, under its title in lower case. */
const NAMES = new Map([...SECTIONS, ...SENTINEL_SECTIONS].map((title) => [title, title.toLowerCase()]));
/** What asks for no module's section. */
const CORE_NAMES = new Set([...NAMES.values(), 'default', 'all'].filter((name) => name !== 'modules'));

export const info = command({
  syntax: 'INFO [section [section ...]]',
  summary: "Reports the server's state and counters, as sections of name:value lines.",
  since: '1.0.0',
  arity: -1,
  flags: ['loading', 'stale'],
  categories: ['dangerous'],
  tips: ['nondeterministic_output', 'request_policy:all_shards', 'response_policy:special'],
  run({ engine, reply }, args) {
    const asked = new Set(args.isDone ? ['default'] : args.rest().map((word) => word.toString().toLowerCase()));
    const [wantsAll, wantsDefault] = [asked.has('all') || asked.has('everything'), asked.has('default')];
    const isWanted = (name: string): boolean =>
      wantsAll || asked.has(name) || (wantsDefault && !ONLY_ON_REQUEST.includes(name));
    const titles = (engine.mode === 'sentinel' ? SENTINEL_SECTIONS : SECTIONS).filter((title) =>
      isWanted(NAMES.get(title) as string),
    );
    reply.verbatim([...titles.map((title) => section(engine, title)), ...moduleSections(engine, asked)].join('\r\n'));
  },
});

export const time = command({
  syntax: 'TIME',
  summary: "Returns the server's clock, as seconds and microseconds since 1970.",
  since: '2.6.0',
  arity: 1,
  flags: ['loading', 'stale', 'fast'],
  tips: ['nondeterministic_output'],
  run({ engine, reply }) {
    const { now } = engine.store;
    reply.bulks([Math.floor(now / 1000), (now % 1000) * 1000]);
  },
});

function section(engine: Engine, title: string): string {
  const key = NAMES.get(title) as string;
  let text = `# ${title}\r\n`;
  if (title === 'Modules') for (const { listing } of engine.modules) if (listing) text += `${moduleLine(listing)}\r\n`;
  return text + engine.service(InfoTexts).linesIn(key);
}

function moduleLine({ name, version, usedBy = [], using = [], options = [] }: Listing): string {
  const lists = `usedby=[${usedBy.join('|')}],using=[${using.join('|')}],options=[${options.join('|')}]`;
  return `module:name=${name},ver=${version},api=1,filters=0,${lists}`;
}

/** A module's sections are titled `name_topic`, and are asked for by that title or by the module's name. */
function moduleSections(engine: Engine, asked: ReadonlySet<string>): string[] {
  if ([...asked].every((name) => CORE_NAMES.has(name))) return [];
  return engine.modules.flatMap(({ listing, infoSections }) => {
    const name = listing?.name.toLowerCase() ?? '';
    const wantsAll = asked.has('modules') || asked.has('everything') || asked.has(name);
    if (infoSections === undefined || !(wantsAll || [...asked].some((each) => each.startsWith(`${name}_`)))) return [];
    const sections = Object.entries(infoSections(engine)).filter(
      ([title]) => wantsAll || asked.has(title.toLowerCase()),
    );
    return sections.map(([title, fields]) => `# ${title}\r\n${linesOf(fields)}`);
  });
}
