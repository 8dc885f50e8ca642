// Preloaded into the server under test. INFO cannot tell garbage from a leak; this reports what a collection leaves.
const { renameSync, writeFileSync } = require('node:fs');

process.on('SIGUSR2', () => {
  // Buffers are let go one collection after their owners.
  globalThis.gc();
  globalThis.gc();
  const file = process.env.MEMORY_REPORT;
  writeFileSync(`${file}.part`, JSON.stringify(process.memoryUsage()));
  renameSync(`${file}.part`, file);
});
