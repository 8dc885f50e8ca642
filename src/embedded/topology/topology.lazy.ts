export { startCluster } from './cluster.ts';
export { startSentinel } from './sentinel-group.ts';
