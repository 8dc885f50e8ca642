import { sha256, timingSafeEqual } from '../../platform/crypto.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import type { Selector } from './selector.ts';

/** Estimated sizes on the JavaScript heap, for `used_memory`. */
const USER_BYTES = 400;
const SELECTOR_BYTES = 850;
const RULE_BYTES = 180;

/** An account. Once `Users` holds it, it never changes: an edit is made to a copy, which then takes its place. */
export class User {
  isEnabled = false;
  /** The SHA-256 of each password, in hex. `any` is `nopass`. */
  passwords: Set<string> | 'any' = new Set();
  /** Only shown and saved. RESTORE checks every payload, whoever sends it. */
  sanitizesPayloads = true;
  /** The selectors in parentheses. */
  extras: Selector[] = [];

  constructor(
    readonly name: string,
    /** The selector that rules outside parentheses go to. */
    public root: Selector,
  ) {}

  get selectors(): Selector[] {
    return [this.root, ...this.extras];
  }

  get memoryUsage(): number {
    const lists = this.selectors.flatMap(({ commandRules, keys, channels }) => [commandRules, keys, channels]);
    const rules = [this.passwords, ...lists].flatMap((list) =>
      list === 'any' || list === 'all' ? [] : [...list.keys()],
    );
    const fixed = USER_BYTES + this.name.length + this.selectors.length * SELECTOR_BYTES;
    return rules.reduce((sum, rule) => sum + RULE_BYTES + 2 * rule.length, fixed);
  }

  copy(): User {
    const copy = new User(this.name, this.root.copy());
    copy.isEnabled = this.isEnabled;
    copy.passwords = this.passwords === 'any' ? 'any' : new Set(this.passwords);
    copy.sanitizesPayloads = this.sanitizesPayloads;
    copy.extras = [...this.extras];
    return copy;
  }

  /** Compares in constant time, against timing attacks. */
  accepts(hash: string): boolean {
    if (this.passwords === 'any') return true;
    return [...this.passwords].filter((known) => timingSafeEqual(Buffer.from(known), Buffer.from(hash))).length > 0;
  }
}

export function hashOf(password: Slice): string {
  return sha256([password.view()]).toString('hex');
}
