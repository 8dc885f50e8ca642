import { oneOf } from '../kinds.ts';
import { option } from '../option.ts';

export const EMULATIONS = [
  '8.8',
  '8.6',
  '8.4',
  '8.2',
  '8.0',
  '7.4',
  '7.2',
  '7.0',
  '6.2',
  'valkey-9',
  'redis-stack',
  'upstash',
] as const;

/** A server that resplica can stand in for. */
export type Emulation = (typeof EMULATIONS)[number];

export const EMULATION = {
  emulate: option(
    oneOf('8.8', EMULATIONS),
    'The server to stand in for: a Redis from 6.2 to 8.8, valkey-9, redis-stack or upstash.',
    'immutable',
    'hidden',
  ),
};
