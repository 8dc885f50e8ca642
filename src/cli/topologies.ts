/** `resplica cluster` and `resplica sentinel`: the library's topologies, for applications in any language. */
import { Config, type Directives } from '../config/config.ts';
import { ConfigError, type Line } from '../config/lines.ts';
import { findOption, OPTIONS } from '../config/options.ts';
import { quoteIfNeeded } from '../config/special-kinds.ts';
import type { EmbeddedServer } from '../embedded/server.ts';
import { type EmbeddedCluster, startCluster } from '../embedded/topology/cluster.ts';
import { type SentinelGroup, type SentinelOptions, startSentinel } from '../embedded/topology/sentinel-group.ts';
import { formatAddress } from '../features/net/listeners.ts';
import { DOWN_AFTER_MS } from '../features/sentinel/description.ts';
import { toText } from '../util/bytes/slice.ts';
import { flagLines, takeFlags, WHERE } from './arguments.ts';
import { printHelp } from './help.ts';

const HELP_FLAGS: readonly string[] = ['--help', '-h'];

/** What a program decides for a topology, where no flag says otherwise. */
type Defaults = Pick<SentinelOptions, 'seed' | 'now'> & { readonly port: number; readonly sentinelPort?: number };

export async function cluster(words: readonly string[]): Promise<number> {
  if (HELP_FLAGS.includes(words[0])) return printHelp();
  const topology = await clusterFrom(flagLines(words), { port: 7000 });
  const lines = topology.shards.map(
    ({ primary, replicas }, index) => `Shard ${index}: ${describeGroup(primary, replicas)}`,
  );
  return keepRunning(topology, topology.nodes, lines, 'CLUSTER FAILOVER on a replica');
}

export async function sentinel(words: readonly string[]): Promise<number> {
  if (HELP_FLAGS.includes(words[0])) return printHelp();
  const topology = await sentinelFrom(flagLines(words), { port: 6379, sentinelPort: 26379 });
  const { name, primary, replicas, sentinels } = topology;
  const lines = [`Sentinels: ${addressesOf(sentinels)}`, `${name}: ${describeGroup(primary, replicas)}`];
  return keepRunning(topology, [primary, ...replicas, ...sentinels], lines, `SENTINEL FAILOVER ${name} on a sentinel`);
}

export function clusterFrom(lines: readonly Line[], { port, ...options }: Defaults): Promise<EmbeddedCluster> {
  const { own, rest } = takeFlags(lines, { shards: 3, replicas: 1, port });
  const config = directivesOf(rest);
  const failoverAfter = new Config(config).values['cluster-node-timeout'];
  return explained(startCluster({ ...options, ...own, failoverAfter, config }));
}

export function sentinelFrom(lines: readonly Line[], defaults: Defaults): Promise<SentinelGroup> {
  const { own, rest } = takeFlags(lines, {
    ...{ replicas: 2, sentinels: 3, name: 'mymaster', port: defaults.port },
    ...{ 'sentinel-port': defaults.sentinelPort ?? 0, 'down-after-milliseconds': DOWN_AFTER_MS },
  });
  const { 'sentinel-port': sentinelPort, 'down-after-milliseconds': failoverAfter, ...shape } = own;
  return explained(startSentinel({ ...defaults, ...shape, sentinelPort, failoverAfter, config: directivesOf(rest) }));
}

function directivesOf(lines: readonly Line[]): Directives {
  const config = new Map<string, string[]>();
  for (const { words } of lines) {
    const name = toText(words[0]);
    config.set(name, [...(config.get(name) ?? []), directiveText(name, words.slice(1))]);
  }
  return Object.fromEntries(config);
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

export function addressesOf(servers: readonly EmbeddedServer[], separator = ' '): string {
  return servers.map(({ host, port }) => formatAddress(host, port)).join(separator);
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
    [
      ...lines,
      `For development and tests: the data is kept in memory only. To fail over at once, send ${failover}.`,
    ].join('\n'),
  );
  console.log('Ready to accept connections');
  await ended;
  await topology.close();
  return 0;
}
