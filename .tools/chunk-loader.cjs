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
  module(name, path) {
    const get = (_, key, standIn) => Object.defineProperty(standIn, key, { value: chunks.load(name)[path][key] })[key];
    return Object.create(new Proxy({}, { get }));
  },

  /** Stands for a command module. Its declarations know their names, and load it when asked for a `spec`. */
  commands(name, path, commandNames) {
    return commandNames.split(' ').map((command) => new Declaration(command, name, path));
  },
};

class Declaration {
  constructor(name, chunk, path) {
    this.name = name;
    this.chunk = chunk;
    this.path = path;
  }

  get spec() {
    return Object.values(chunks.load(this.chunk)[this.path]).find(({ name }) => name === this.name).spec;
  }
}
