/** Redis's arrays. Every server loads this manifest, and the rest only when an array is first used. */
import { lazyFamily } from '../../engine/command.ts';
import type { Module } from '../../engine/module.ts';
import { ArrayValue, families } from './module.lazy.ts';

const COMMANDS = `
  arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget armset arnext arop arring
  arscan arseek arset`;

export const arrays: Module = {
  families: [lazyFamily(COMMANDS, () => families)],
  types: { array: () => ArrayValue },
  attach({ config, settings }) {
    const requireOrder = (complaint: string) => (): void => {
      const max = settings['array-sparse-kmax'];
      if (max > 0 && max <= settings['array-sparse-kmin']) throw new Error(complaint);
    };
    config.onChange(
      ['array-sparse-kmax'],
      requireOrder('array-sparse-kmax must be greater than array-sparse-kmin when non-zero'),
    );
    config.onChange(['array-sparse-kmin'], requireOrder('array-sparse-kmin must be less than array-sparse-kmax'));
  },
};
