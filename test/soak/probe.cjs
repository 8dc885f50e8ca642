// Preloaded into the server under test. INFO cannot tell garbage from a leak; this reports what a collection leaves.
const { renameSync, writeFileSync } = require('node:fs');
const { getHeapCodeStatistics } = require('node:v8');

process.on('SIGUSR2', () => {
  // Buffers are let go one collection after their owners.
  globalThis.gc();
  globalThis.gc();
  const file = process.env.MEMORY_REPORT;
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  const code = getHeapCodeStatistics().code_and_metadata_size;
  writeFileSync(`${file}.part`, JSON.stringify({ objects: heapUsed - code, code, arrayBuffers, rss }));
  renameSync(`${file}.part`, file);
});
