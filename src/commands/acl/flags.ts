import type { FlagName } from '../../engine/command.ts';

export const FOR_ANYONE: readonly FlagName[] = ['noscript', 'loading', 'stale'];
export const FOR_ADMINS: readonly FlagName[] = ['admin', ...FOR_ANYONE];

/** Users are not replicated, so a cluster client has to tell every node. */
export const ON_EVERY_NODE: readonly string[] = ['request_policy:all_nodes', 'response_policy:all_succeeded'];
