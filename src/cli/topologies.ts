/** `resplica cluster` and `resplica sentinel`: the library's topologies, for applications in any language. */
import type { Directives } from '../config/config.ts';
import { ConfigError } from '../config/lines.ts';
import { findOption, OPTIONS } from '../config/options.ts';
import { quoteIfNeeded } from '../config/special-kinds.ts';
import type { EmbeddedServer } from '../embedded/server.ts';
import { startCluster } from '../embedded/topology/cluster.ts';
import { startSentinel } from '../embedded/topology/sentinel-group.ts';
import { formatAddress } from '../features/net/listeners.ts';
import { toText } from '../util/bytes/slice.ts';
import { flagLines } from './arguments.ts';
import { HELP } from './help.ts';

const WHERE = 'command line';
const HELP_FLAGS: readonly string[] = ['--help', '-h'];

export async function cluster(words: readonly string[]): Promise<number> {
  if (HELP_FLAGS.includes(words[0])) return printHelp();
  const { own, config } = readFlags(words, { shards: 3, replicas: 1, port: 7000 });
  const topology = await explained(startCluster({ ...own, config }));
  const lines = topology.shards.map(
    ({ primary, replicas }, index) => `Shard ${index}: ${describeGroup(primary, replicas)}`,
  );
  return keepRunning(topology, topology.nodes, lines, 'CLUSTER FAILOVER on a replica');
}

export async function sentinel(words: readonly string[]): Promise<number> {
  if (HELP_FLAGS.includes(words[0])) return printHelp();
  const defaults = { replicas: 2, sentinels: 3, name: 'mymaster', port: 6379, 'sentinel-port': 26379 };
  const { own, config } = readFlags(words, defaults);
  const { 'sentinel-port': sentinelPort, ...rest } = own;
  const topology = await explained(startSentinel({ ...rest, sentinelPort, config }));
  const { name, primary, replicas, sentinels } = topology;
  const lines = [`Sentinels: ${addressesOf(sentinels)}`, `${name}: ${describeGroup(primary, replicas)}`];
  return keepRunning(topology, [primary, ...replicas, ...sentinels], lines, `SENTINEL FAILOVER ${name} on a sentinel`);
}

function printHelp(): number {
  console.log(HELP);
  return 0;
}

/** The flags that have a default are the program's own. The others are directives for its servers. */
function readFlags<Own extends Record<string, number | string>>(
  words: readonly string[],
  defaults: Own,
): { own: Own; config: Directives } {
  const own: Record<string, number | string> = { ...defaults };
  const config = new Map<string, string[]>();
  for (const line of flagLines(words)) {
    const [name, ...values] = line.words.map(toText);
    if (!Object.hasOwn(defaults, name))
      config.set(name, [...(config.get(name) ?? []), directiveText(name, line.words.slice(1))]);
    else if (values.length !== 1) throw new ConfigError(WHERE, `--${name} takes one value`);
    else if (typeof defaults[name] === 'string') own[name] = values[0];
    else if (/^\d+$/.test(values[0])) own[name] = Number(values[0]);
    else throw new ConfigError(WHERE, `--${name} takes a whole number, not '${values[0]}'`);
  }
  return { own: own as Own, config: Object.fromEntries(config) };
}

/** The library takes an option's single value as it is, and anything else as redis.conf would spell it. */
function directiveText(name: string, values: readonly string[]): string {
  const option = findOption(name);
  const isTakenAsIs = option === undefined ? name === 'include' : !OPTIONS[option].kind.isList;
  return toText(isTakenAsIs ? values.join(' ') : values.map(quoteIfNeeded).join(' '));
}

/** To the library a bad option is its caller's bug. Here it is a usage error, shown without a stack. */
async function explained<T>(starting: Promise<T>): Promise<T> {
  try {
    return await starting;
  } catch (error) {
    const failure = error as NodeJS.ErrnoException;
    if (failure.code === 'EADDRINUSE')
      failure.message += '. Stop what is listening there, or choose other ports (see --help).';
    throw error instanceof TypeError ? new ConfigError(WHERE, error.message) : error;
  }
}

function describeGroup(primary: EmbeddedServer, replicas: readonly EmbeddedServer[]): string {
  return `primary ${addressesOf([primary])}${replicas.length > 0 ? `, replicas ${addressesOf(replicas)}` : ''}`;
}

function addressesOf(servers: readonly EmbeddedServer[]): string {
  return servers.map(({ host, port }) => formatAddress(host, port)).join(' ');
}

/** Until a signal, or until SHUTDOWN has stopped every server. */
async function keepRunning(
  topology: { close(): Promise<void> },
  servers: readonly EmbeddedServer[],
  lines: readonly string[],
  failover: string,
): Promise<number> {
  const ended = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, resolve);
    const shutDowns = servers.map(({ engine }) => new Promise<void>((done) => engine.shutDown.on(done)));
    void Promise.all(shutDowns).then(resolve);
  });
  for (const { engine, port } of servers) {
    engine.log.sink = (level, message) => {
      if (level === 'warning') console.log(`Port ${port}: ${message}`);
    };
  }
  console.log(
    [...lines, `For development and tests: the data is kept in memory only. To fail over, send ${failover}.`].join(
      '\n',
    ),
  );
  console.log('Ready to accept connections');
  await ended;
  await topology.close();
  return 0;
}
