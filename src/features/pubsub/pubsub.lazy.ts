import { type Family, family } from '../../engine/command.ts';
import * as introspection from './introspection.ts';
import * as messaging from './messaging.ts';

export { keyEventAnnouncer } from './notifications.ts';

export const families: readonly Family[] = [family('pubsub', messaging, introspection)];
