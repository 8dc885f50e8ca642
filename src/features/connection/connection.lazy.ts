import { type Family, family } from '../../engine/command.ts';
import * as otherClients from './other-clients.ts';
import * as ownClient from './own-client.ts';

export const families: readonly Family[] = [family('connection', ownClient, otherClients)];
