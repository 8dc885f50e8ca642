/** What only a server with a primary or a replica needs. */
export { FullSync } from './full-sync.ts';
export { Link } from './link.ts';
export { LocalExpiry } from './local-expiry.ts';
export { ReplconfOptions, Replica } from './replica.ts';
