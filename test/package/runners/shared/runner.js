// The files in this folder run under each of the three runners.
const hooks = globalThis.beforeAll ? globalThis : require('node:test');

module.exports = {
  isNodeTest: hooks !== globalThis,
  redis: require('resplica/node-test').redis,
  test: hooks.test,
  describe: hooks.describe,
  beforeAll: hooks.beforeAll ?? hooks.before,
  afterAll: hooks.afterAll ?? hooks.after,
  afterEach: hooks.afterEach,
};
