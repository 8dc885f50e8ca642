import type { Feature } from '../../engine/feature.ts';

export const pubsub: Feature = {};
