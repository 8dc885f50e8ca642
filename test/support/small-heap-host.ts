// A program that keeps some megabytes of its own, and embeds two servers. Prints their ports.
import { startServer } from '../../src/index.ts';

globalThis.ballast = Array.from({ length: Number(process.argv[2]) }, () => new Array(2 ** 17).fill(0.5));

void Promise.all([startServer(), startServer()]).then((servers) => {
  console.log(`${servers.map(({ port }) => port)} ready`);
  process.stdin.resume();
});
