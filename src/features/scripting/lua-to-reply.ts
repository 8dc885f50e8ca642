/** What a script's caller gets: the value that the script returned, as a reply. */

import type { Call } from '../../engine/call.ts';
import { oneLine, type Protocol } from '../../protocol/reply.ts';
import { reading } from './lua/memory.ts';
import { asString, truncate } from './lua/numbers.ts';
import { LuaTable } from './lua/table.ts';
import { beforeZero, isTruthy, type LuaValue } from './lua/values.ts';
import { COUNTED, trimLineBreaks } from './reply-to-lua.ts';

/** Redis gives up where Lua's stack does. An array takes one slot on it, and a map or a set three. */
const MAX_STACK = 7995;

/**
 * A table whose header is written. Tables may nest deeply or contain themselves, so the open ones are kept in a list.
 */
interface OpenTable {
  readonly table: LuaTable;
  readonly kind: 'array' | 'map' | 'set';
  readonly stack: number;
  /** Elements left to write. A map has two for each pair. */
  left: number;
  position: number;
}

/** `protocol` is the one that the script chose with `redis.setresp`, which decides what becomes of booleans. */
export function writeResult(call: Call, result: LuaValue, protocol: Protocol): void {
  const outermost = write(call, result, protocol, 0);
  if (outermost === undefined) return;
  for (const open = [outermost]; open.length > 0; ) {
    const innermost = open[open.length - 1];
    if (innermost.left === 0) {
      open.pop();
      continue;
    }
    const nested = write(call, nextElement(innermost), protocol, innermost.stack);
    if (nested !== undefined) open.push(nested);
  }
}

/** Writes `{err = ...}`, and counts the failure. Unlike a thrown ReplyError, it may be in INFO's errorstats already. */
export function writeError(call: Call, error: LuaTable, suffix = ''): void {
  const message = beforeZero(asString(error.get('err')) ?? 'ERR unknown error');
  fail(call, trimLineBreaks(`-${message}${suffix}`).slice(1), isTruthy(error.get(COUNTED)));
}

function fail(call: Call, text: string, isCounted: boolean): void {
  const { stats } = call.engine;
  if (!isCounted) stats.countError(text);
  if (!call.failed) stats.of(call.command.id).failed++;
  call.failed = true;
  call.reply.error(text);
}

function nextElement(open: OpenTable): LuaValue {
  const { table, kind } = open;
  open.left--;
  if (kind === 'array') return table.get(++open.position);
  if (kind === 'map' && open.left % 2 === 0) return table.valueAt(open.position - 1);
  open.position = table.seek(open.position) + 1;
  return table.keyAt(open.position - 1);
}

function write(call: Call, value: LuaValue, protocol: Protocol, stack: number): OpenTable | undefined {
  const { reply } = call;
  if (stack >= MAX_STACK) fail(call, 'ERR reached lua stack limit', false);
  else if (typeof value === 'string') reply.bulk(reading(value));
  else if (typeof value === 'number') reply.integer(Number.isSafeInteger(value) ? value + 0 : BigInt(truncate(value)));
  else if (value instanceof LuaTable) return writeTable(call, value, stack);
  else if (typeof value === 'boolean' && protocol === 3) reply.boolean(value);
  else if (value === true) reply.integer(1);
  else reply.null();
  return undefined;
}

function writeTable(call: Call, table: LuaTable, stack: number): OpenTable | undefined {
  if (table.hasHashPart) {
    if (writeWrappedScalar(call, table)) return undefined;
    for (const kind of ['map', 'set'] as const) {
      const members = table.get(kind);
      if (!(members instanceof LuaTable)) continue;
      const count = members.countPairs();
      call.reply[kind](count);
      return { table: members, kind, stack: stack + 3, left: kind === 'map' ? 2 * count : count, position: 0 };
    }
  }
  const left = table.countSequence();
  call.reply.array(left);
  return { table, kind: 'array', stack: stack + 1, left, position: 0 };
}

function writeWrappedScalar(call: Call, table: LuaTable): boolean {
  const { reply } = call;
  const status = table.get('ok');
  const double = table.get('double');
  const digits = table.get('big_number');
  if (typeof table.get('err') === 'string') writeError(call, table);
  else if (typeof status === 'string') reply.status(beforeZero(reading(status)));
  else if (typeof double === 'number') reply.double(double);
  else if (typeof digits === 'string') reply.bigNumber(oneLine(reading(digits)));
  else return writeVerbatim(call, table.get('verbatim_string'));
  return true;
}

function writeVerbatim({ reply }: Call, fields: LuaValue): boolean {
  if (!(fields instanceof LuaTable)) return false;
  const format = fields.get('format');
  const text = fields.get('string');
  if (typeof format !== 'string' || typeof text !== 'string') return false;
  reply.verbatim(reading(text), beforeZero(reading(format)).slice(0, 3).padEnd(3));
  return true;
}
