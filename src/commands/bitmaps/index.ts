import type { Feature } from '../../engine/feature.ts';

export const bitmaps: Feature = {};
