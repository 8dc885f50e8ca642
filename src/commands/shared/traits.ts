/** The flags and tips that the declarations of several families share. */
import type { FlagName } from '../../engine/command.ts';

/** For a command about the server or the connection: it needs no data, and scripts may not call it. */
export const FOR_ANYONE: readonly FlagName[] = ['noscript', 'loading', 'stale'];
export const FOR_ADMINS: readonly FlagName[] = ['admin', ...FOR_ANYONE];

/** For a change that is not replicated, so that a cluster client has to tell every node. */
export const ON_EVERY_NODE: readonly string[] = ['request_policy:all_nodes', 'response_policy:all_succeeded'];
/** For what a cluster client sends to every primary. */
export const ON_EVERY_SHARD: readonly string[] = ['request_policy:all_shards', 'response_policy:all_succeeded'];
