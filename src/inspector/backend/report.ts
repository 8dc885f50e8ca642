/** The server's state, as each poll tells it. */
import type { Engine } from '../../engine/engine.ts';
import { hostOf } from '../../features/controls/bare-host.ts';
import { usedMemory } from '../../features/memory/usage.ts';
import type { ControlState, Report } from '../api.ts';
import type { Viewer } from './viewer.ts';

/** A server may have a million databases. Beyond these, only those with keys are listed. */
const LISTED_DATABASES = 16;

export function reportOf(viewer: Viewer): Omit<Report, 'messages'> {
  const { engine, user } = viewer;
  const { store, settings } = engine;
  const { hits, misses, expiredKeys, expiredFields, evictedKeys } = store.stats;
  const counters = { commands: engine.stats.commands, memory: usedMemory(engine), hits, misses };
  const databases = store.databases.filter(({ id, size }) => id < LISTED_DATABASES || size > 0);
  const mayCount = viewer.may('DBSIZE');
  const hasControls = settings['enable-test-controls'] !== 'no' && viewer.may('RESPLICA', 'CLOCK', 'NOW');
  return {
    needsLogin: false,
    user: user.name,
    port: settings.port,
    now: engine.clock.now(),
    version: [engine.runId, user.name, store.dirty, expiredKeys, expiredFields, evictedKeys, counters.memory].join(),
    databases: databases.filter(({ id }) => viewer.maySelect(id)).map(({ id, size }) => [id, mayCount ? size : 0]),
    ...(viewer.may('INFO') && { counters }),
    ...(hasControls && { controls: controlStateOf(engine) }),
  };
}

function controlStateOf(engine: Engine): ControlState {
  const { faults, snapshots } = hostOf(engine).controls;
  const spelled = (options: object): string =>
    Object.entries(options)
      .flatMap(([name, value]) => (value === undefined ? [] : `${name} ${value}`))
      .join(', ');
  return {
    isFrozen: engine.clock.isFrozen,
    faults: faults.active.map(({ kind, options, hits }) => ({ kind, options: spelled(options), hits })),
    snapshots: snapshots.names,
  };
}
