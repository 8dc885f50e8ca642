// The head of dist/index.cjs. The library is a core, and chunks that are loaded when they are first used.
'use strict';

// A chunk's file exports a function that makes the chunk, and the results are kept here. Left to `require`, a chunk
// first needed after jest.resetModules() would be joined to a second copy of the core.
const made = new Map();

const chunks = {
  load(name) {
    if (!made.has(name)) made.set(name, require(`./chunks/${name}.cjs`)(chunks));
    return made.get(name);
  },

  /** Stands for a module of a chunk. The first read of an export loads it, and leaves a plain property behind. */
  module($chunk, $path) {
    return { __proto__: UNLOADED, $chunk, $path };
  },

  /** Stands for a family of commands. It knows their names, and loads their chunk when asked for more. */
  family(group, chunk, names) {
    return { group, names: names.split(' '), specOf: (name) => chunks.load(chunk)[name].spec };
  },
};

const UNLOADED = new Proxy(
  {},
  {
    get(_, key, standIn) {
      const value = chunks.load(standIn.$chunk)[standIn.$path][key];
      return Object.defineProperty(standIn, key, { value })[key];
    },
  },
);
