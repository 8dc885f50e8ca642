import { type Family, family } from '../../engine/command.ts';
import * as basics from './basics.ts';
import * as databases from './databases.ts';
import * as expiry from './expiry.ts';
import * as listing from './listing.ts';
import * as moving from './moving.ts';
import * as object from './object.ts';

export const families: readonly Family[] = [
  family('generic', basics, expiry, listing, moving, object),
  family('server', databases),
];
