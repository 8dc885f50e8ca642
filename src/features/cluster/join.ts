import type { Engine } from '../../engine/engine.ts';
import { OwnSlots } from '../../engine/ports/own-slots.ts';
import { Shards } from '../../engine/ports/shards.ts';
import { relay } from './channels.ts';
import { Membership, singleNodeCluster } from './membership.ts';
import { Router } from './router.ts';

/** Puts the server in cluster mode: in the cluster that its topology gave it, or in one of its own. */
export function join(engine: Engine): void {
  const membership = engine.service(Membership);
  if (membership.view === undefined && engine.settings.replicaof !== undefined) {
    throw new Error('replicaof directive not allowed in cluster mode');
  }
  membership.view ??= singleNodeCluster(engine);
  const { view } = membership;
  engine.mode = 'cluster';
  engine.service(OwnSlots).has = (slot) => view.layout.ownerOf(slot) === view.shard;
  engine.service(Shards).others = () => view.otherPrimaries();
  engine.service(Router).attach();
  engine.commandEnded.on((call) => relay(view, call));
}
