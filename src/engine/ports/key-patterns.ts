import type { Slice } from '../../util/bytes/slice.ts';
import { Signal } from '../../util/signal.ts';
import type { Call } from '../call.ts';

/**
 * SORT's BY and GET reach keys that are named by the data, so guards cannot find them in the request. A feature that
 * restricts keys, by user or by cluster slot, listens here through `engine.service(KeyPatterns)`.
 */
export class KeyPatterns {
  /** A request holds this pattern, and has read nothing yet. A listener refuses it by throwing a ReplyError. */
  readonly requested = new Signal<Call, 'BY' | 'GET', Slice>();
  /** Whether the caller has a right to a key, for a command that finds its keys in an index. ACL replaces it. */
  allows: (call: Call, key: Slice, right: 'read' | 'write') => boolean = () => true;
}
