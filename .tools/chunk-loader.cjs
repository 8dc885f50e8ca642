// The head of dist/index.cjs. The library is a core, and chunks that are loaded when they are first used.
'use strict';

// A chunk's file exports a factory, and what that makes is kept here. Left to `require`, a chunk first needed after
// jest.resetModules() would be joined to a second copy of the core.
const made = new Map();

const $loader = {
  load(chunk, open) {
    if (!made.has(chunk)) made.set(chunk, open()($loader));
    return made.get(chunk);
  },

  /** Stands for a `.lazy.ts` file. The first read of an export loads its chunk, and leaves a plain property behind. */
  defer($prefix, $chunk, $open) {
    return { __proto__: UNLOADED, $prefix, $chunk, $open };
  },
};

const UNLOADED = new Proxy(
  {},
  {
    get(_, name, stub) {
      const value = $loader.load(stub.$chunk, stub.$open)[stub.$prefix + name];
      return Object.defineProperty(stub, name, { value })[name];
    },
  },
);
