import type { Engine } from '../engine.ts';

/** For a command that covers all of a cluster's data. The cluster feature answers through `engine.service(Shards)`. */
export class Shards {
  /** The primaries of the shards that this server is not in. Throws a ReplyError if one of them is down. */
  others: () => readonly Engine[] = () => [];
}
