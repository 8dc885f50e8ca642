import { family } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Feature } from '../../engine/feature.ts';
import * as administration from './administration.ts';
import { relay } from './channels.ts';
import { Membership, singleNodeCluster } from './membership.ts';
import * as reports from './reports.ts';
import { Router } from './router.ts';
import * as session from './session.ts';
import * as slotStats from './slot-stats.ts';

export const cluster: Feature = {
  families: [family('cluster', reports, slotStats, administration, session)],
  attach(engine) {
    if (engine.settings['cluster-enabled']) join(engine);
  },
  async stop(engine) {
    if (engine.mode === 'cluster') engine.service(Router).leave();
  },
};

function join(engine: Engine): void {
  const membership = engine.service(Membership);
  if (membership.view === undefined && engine.settings.replicaof !== undefined) {
    throw new Error('replicaof directive not allowed in cluster mode');
  }
  membership.view ??= singleNodeCluster(engine);
  const { view } = membership;
  engine.mode = 'cluster';
  engine.service(Router);
  engine.commandEnded.on((call) => relay(view, call));
}
