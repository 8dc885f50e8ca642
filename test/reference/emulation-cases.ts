export const ONLY_THERE = [];
export const ONLY_HERE = [];
export const CRASHES = [];
export const ONE_SIDED = [];
