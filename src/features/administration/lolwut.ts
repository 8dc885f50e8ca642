import { command } from '../../engine/command.ts';
import { REDIS_VERSION, RESPLICA_VERSION } from '../../util/version.ts';

const DEFAULT_NODES = 16;
const MAX_NODES = 200;
const MAX_LEVELS = 8;
const CELL = 4;

export const lolwut = command({
  syntax: 'LOLWUT [VERSION version] [nodes]',
  summary: "Draws a skiplist whose towers are tossed afresh, and gives the server's version.",
  since: '5.0.0',
  arity: -1,
  flags: ['readonly', 'fast'],
  run({ engine, reply }, args) {
    if (args.accept('VERSION', 1)) args.integer();
    const length = Math.min(Math.max(args.isDone ? DEFAULT_NODES : args.integer(), 1), MAX_NODES);
    const heights = Array.from({ length }, () =>
      Math.min(MAX_LEVELS, 1 + Math.floor(-Math.log2(1 - engine.random.fraction()))),
    );
    const lines: string[] = [];
    for (let level = Math.max(...heights); level > 0; level--) {
      const cells = heights.map((height, index) => (height >= level ? `>${index + 1}` : '').padStart(CELL + 1, '-'));
      lines.push(`o${cells.join('')}--|`);
    }
    reply.verbatim(`${lines.join('\n')}\n\nresplica ${RESPLICA_VERSION}, as Redis ver. ${REDIS_VERSION}\n`);
  },
});
