/** The parts of the engine that a server can start and answer PING without. */

export { AuxRegistry } from './aux-data.ts';
export { Blocking } from './blocking.ts';
export { categoriesOf } from './categories.ts';
export { containerSpec, helpSpec } from './help.ts';
export { Housekeeping } from './housekeeping.ts';
export { Pause } from './pause.ts';
export { LatencyEvents } from './ports/latency-events.ts';
export { PubSub } from './pubsub.ts';
