import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as introspection from './introspection.ts';
import * as messaging from './messaging.ts';
import { publishKeyEvents } from './notifications.ts';

export const pubsub: Feature = { families: [family('pubsub', messaging, introspection)], attach: publishKeyEvents };
