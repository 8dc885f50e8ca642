import type { Reply } from '../../protocol/reply.ts';
import type { View } from '../../store/value.ts';
import type { SetValue } from '../../store/values/set.ts';

/** A missing key reads as an empty set. */
export function replyWithMembers(reply: Reply, set: View<SetValue> | undefined): void {
  reply.set(set?.size ?? 0);
  set?.forEach((member) => {
    reply.bulk(member);
  });
}
