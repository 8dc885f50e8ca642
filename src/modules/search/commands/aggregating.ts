import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import type { Reply } from '../../../protocol/reply.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { type Cells, type Cursor, Cursors } from '../aggregation/cursors.ts';
import { Pipeline } from '../aggregation/pipeline.ts';
import { draining } from '../aggregation/steps.ts';
import { readInteger, unknownArgument } from '../arguments.ts';
import { setting } from '../options.lazy.ts';
import { Execution } from '../query/execution.ts';
import { Request, readLimit } from '../query/request.ts';
import { Projection, type Summary, writeCells, writeResults } from './results.ts';
import { QUERY_POSITION } from './search-options.ts';
import { findIndex, ft, openShards, requireRight } from './shared.ts';

const DEFAULT_CURSOR_COUNT = 1000;
const READS = { flags: ['readonly'], categories: ['read'], since: '1.1.0' } as const;

export const aggregate = ft({
  ...READS,
  syntax:
    'FT.AGGREGATE index query [LOAD count field ...] [GROUPBY count field ... [REDUCE function count arg ... [AS name]] ...] [APPLY expression AS name] [FILTER expression] [SORTBY count field ASC|DESC ...] [LIMIT offset count] [WITHCURSOR [COUNT count] [MAXIDLE ms]] [option ...]',
  summary: 'Runs the documents that match a query through a pipeline.',
  words: [3],
  run(call, args) {
    const { engine, reply } = call;
    const shards = openShards(call, args);
    const [index] = shards;
    const request = new Request(engine, index.schema, args.next().toString());
    const maxRows = setting(engine, 'search-max-aggregate-results');
    const pipeline = new Pipeline();
    let addsScores = false;
    let pace: Pick<Cursor, 'count' | 'maxIdleMs'> | undefined;
    while (!args.isDone) {
      if (args.accept('ADDSCORES')) addsScores = true;
      else if (args.accept('WITHCURSOR')) pace = readPace(call, args);
      else if (args.accept('LIMIT'))
        pipeline.limit(...readLimit(args, maxRows, setting(engine, 'search-max-search-results')));
      else if (!pipeline.read(args) && !request.read(args)) throw unknownArgument(args, '<main>', QUERY_POSITION);
    }
    if (pace !== undefined) engine.service(Cursors).requireRoom(index);

    const { isExpanded, wantsCount } = request;
    const execution = new Execution(call, shards, request);
    if (addsScores) execution.addScoreColumn();
    const rows: Cells[] = [];
    // RESP2 has the count before the rows, and Redis writes what it has counted by the time of the first.
    let earlyTotal: number | undefined;
    const first = pipeline.build(execution, (layout) => {
      const projection = new Projection(layout.columns.values(), layout.loadsAll ? layout : undefined, isExpanded);
      return {
        push(row) {
          earlyTotal ??= execution.total;
          return rows.length < maxRows && rows.push(projection.cellsOf(row)) < maxRows;
        },
        end: () => undefined,
      };
    });
    execution.run(wantsCount ? draining(first) : first, addsScores);

    const total = reply.protocol === 2 && !wantsCount ? (earlyTotal ?? execution.total) : execution.total;
    const summary = { total, isExpanded, warning: execution.warning };
    if (pace === undefined) {
      writeRows(reply, summary, rows);
      return;
    }
    const cursor = { ...pace, index, rows, isExpanded, position: 0 };
    const id = rows.length >= cursor.count ? engine.service(Cursors).add(cursor) : 0;
    writeNext(call, cursor, id, summary);
  },
});

export const cursor = ft({
  ...READS,
  syntax: 'FT.CURSOR READ|DEL|GC index cursor [COUNT count]',
  summary: "Reads more of an aggregation's rows, or closes its cursor.",
  words: [4],
  run(call, args) {
    const cursors = call.engine.service(Cursors);
    const action = args.keyword(['READ', 'DEL', 'GC'], new ReplyError('Unknown subcommand'));
    findIndex(call, call.engine, args.next().toString());
    const id = args.integer(new ReplyError('Bad cursor ID'));
    const count = action === 'READ' && args.accept('COUNT') ? readInteger(args, 'COUNT') : 0;
    if (!args.isDone) throw new ReplyError(`Unknown argument \`${args.next()}\``);
    const before = cursors.size;
    const found = cursors.find(id);
    if (action === 'GC') {
      call.reply.integer(before - cursors.size);
      return;
    }
    if (found === undefined)
      throw new ReplyError(action === 'READ' ? `Cursor not found, id: ${id}` : 'Cursor does not exist');
    requireRight(call, found.index.schema, 'read');
    if (action === 'DEL') {
      cursors.close(id);
      call.reply.ok();
    } else {
      found.count = count || found.count;
      writeNext(call, found, id, undefined);
    }
  },
});

function readPace({ engine }: Call, args: Args): Pick<Cursor, 'count' | 'maxIdleMs'> {
  const pace = { count: DEFAULT_CURSOR_COUNT, maxIdleMs: setting(engine, 'search-cursor-max-idle') };
  for (;;) {
    if (args.accept('COUNT')) pace.count = readInteger(args, 'COUNT', 1);
    else if (args.accept('MAXIDLE')) pace.maxIdleMs = Math.min(pace.maxIdleMs, readInteger(args, 'MAXIDLE', 1));
    else return pace;
  }
}

function writeRows(reply: Reply, summary: Summary, rows: readonly Cells[]): void {
  writeResults(reply, summary, rows, 1, (cells) => writeCells(reply, cells, summary.isExpanded));
}

/** As in Redis, a cursor ends only with a read that it cannot fill, which may be an empty one. */
function writeNext({ engine, reply }: Call, cursor: Cursor, id: number, summary: Summary | undefined): void {
  const { position, count, isExpanded } = cursor;
  const rows = cursor.rows.slice(position, position + count);
  const isLast = rows.length < count;
  cursor.position += count;
  if (isLast) engine.service(Cursors).close(id);
  reply.array(2);
  writeRows(reply, summary ?? { total: rows.length, isExpanded, warning: undefined }, rows);
  reply.integer(isLast ? 0 : id);
}
