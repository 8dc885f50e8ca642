// CommonJS, because only `require` can put off loading. cross-spawn is Node's `spawn`, but on Windows it also starts
// `.cmd` files such as npm, and keeps cmd.exe from interpreting their arguments.
exports.loadSpawn = () => require('cross-spawn');
