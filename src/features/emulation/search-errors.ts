/** How older versions of RediSearch say that there is no such index. Libraries look for these very words. */
import type { Patches } from './patches.ts';
import type { Profile } from './profiles.ts';

export function olderSearchErrors(_profile: Profile): Patches {
  return {};
}
