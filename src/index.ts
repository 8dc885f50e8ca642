import { startCluster as cluster, startSentinel as sentinel } from './embedded/topology/topology.lazy.ts';

export type { Directives } from './config/config.ts';
export type {
  ClockControls as ServerClock,
  FaultControls as Faults,
  ServerControls as EmbeddedServer,
} from './embedded/api.ts';
export type { Argument } from './embedded/client.ts';
export type { ServerConfig, ServerOptions } from './embedded/options.ts';
export type { RunnerOptions } from './embedded/runners/options.ts';
export { startServer } from './embedded/start.ts';
export type {
  ClusterOptions,
  ClusterShard,
  EmbeddedCluster,
  SlotMove,
} from './embedded/topology/cluster.ts';
export type { SentinelNode, TopologyNode } from './embedded/topology/node.ts';
export type { SentinelGroup, SentinelOptions } from './embedded/topology/sentinel-group.ts';
export type { Data } from './features/controls/data.ts';
export type { CommandEvent, ReplyEvent } from './features/controls/events.ts';
export type { Fault, FaultFilter } from './features/controls/faults.ts';
export type { DataSnapshot } from './features/controls/snapshots.ts';

// Exporting these two directly would load their code with the package.

/** Resolves once the replicas are in sync. */
export const startCluster: typeof cluster = (options) => cluster(options);
/** Resolves once the replicas are in sync. */
export const startSentinel: typeof sentinel = (options) => sentinel(options);
