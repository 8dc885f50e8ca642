import { type Family, family } from '../../engine/command.ts';
import * as add from './add.ts';
import * as claims from './claims.ts';
import * as groups from './groups.ts';
import * as info from './info.ts';
import * as metadata from './metadata.ts';
import * as pending from './pending.ts';
import * as ranges from './ranges.ts';
import * as read from './read.ts';
import * as readGroup from './read-group.ts';
import * as remove from './remove.ts';

export const families: readonly Family[] = [
  family('stream', add, ranges, read, readGroup, remove, groups, pending, claims, info, metadata),
];
