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
};
