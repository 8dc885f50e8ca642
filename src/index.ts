export type { Directives } from './config/config.ts';
export type { Argument } from './testing/embedded-client.ts';
export {
  type ClusterOptions,
  type ClusterShard,
  type EmbeddedCluster,
  type SlotMove,
  startCluster,
} from './testing/embedded-cluster.ts';
export { type CommandEvent, type EmbeddedServer, type ServerOptions, startServer } from './testing/embedded-server.ts';
export type { Fault, FaultFilter, Faults } from './testing/faults.ts';
export { type SentinelGroup, type SentinelOptions, startSentinel } from './testing/sentinel-group.ts';
export type { ServerClock } from './testing/server-clock.ts';
export type { DataSnapshot } from './testing/snapshots.ts';
export type { SentinelNode, TopologyNode } from './testing/topology-node.ts';
