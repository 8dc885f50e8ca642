import { oneOf } from '../kinds.ts';
import { option } from '../option.ts';

export const EMULATIONS = ['8.8', 'upstash'] as const;

/** A server that resplica can stand in for. */
export type Emulation = (typeof EMULATIONS)[number];

export const EMULATION = {
  emulate: option(oneOf('8.8', EMULATIONS), 'The server to stand in for: 8.8 or upstash.', 'immutable', 'hidden'),
};
