import { startCluster as cluster } from './testing/embedded-cluster.ts';
import { startSentinel as sentinel } from './testing/sentinel-group.ts';

export type { Directives } from './config/config.ts';
export type { Argument } from './testing/embedded-client.ts';
export type {
  ClusterOptions,
  ClusterShard,
  EmbeddedCluster,
  SlotMove,
} from './testing/embedded-cluster.ts';
export { type CommandEvent, type EmbeddedServer, type ServerOptions, startServer } from './testing/embedded-server.ts';
export type { Fault, FaultFilter, Faults } from './testing/faults.ts';
export type { SentinelGroup, SentinelOptions } from './testing/sentinel-group.ts';
export type { ServerClock } from './testing/server-clock.ts';
export type { DataSnapshot } from './testing/snapshots.ts';
export type { SentinelNode, TopologyNode } from './testing/topology-node.ts';

// Exporting these two directly would load their code with the package.

/** Resolves once the replicas are in sync. */
export const startCluster: typeof cluster = (options) => cluster(options);
/** Resolves once the replicas are in sync. */
export const startSentinel: typeof sentinel = (options) => sentinel(options);
