import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { Users } from '../../engine/users.ts';
import * as otherClients from './other-clients.ts';
import * as ownClient from './own-client.ts';
import * as session from './session.ts';

export const connection: Feature = {
  families: [family('connection', session, ownClient, otherClients)],
  attach(engine) {
    engine.service(Users);
  },
};
