/** Commands that remove values, or empty them. */
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { EventClass, type KeyEvent } from '../../../store/events.ts';
import { wrongArity } from '../../../util/reply-error.ts';
import { JsonDocument } from '../document.ts';
import { isPackedItem, outermost } from '../path/match.ts';
import { ArrayNode, isArray, isContainer, isNumber, type Json, ObjectNode, toDouble } from '../tree.ts';
import { edit, type JsonContext, jsonCommand } from './context.ts';
import { PACKED_ITEM } from './errors.ts';

const DELETED: KeyEvent = { name: 'json.del', eventClass: EventClass.module };

const WRITER = { since: '8.0.0', arity: -2, flags: ['write'] } as const;

export const del = jsonCommand({
  ...WRITER,
  syntax: 'JSON.DEL key [path]',
  summary: 'Deletes the values at a path, and the key if that leaves its root empty.',
  run: deleteValues,
});

export const forget = jsonCommand({
  ...WRITER,
  syntax: 'JSON.FORGET key [path]',
  summary: 'The same as JSON.DEL.',
  run: deleteValues,
});

export const clear = jsonCommand({
  ...WRITER,
  syntax: 'JSON.CLEAR key [path]',
  summary: 'Empties the arrays and objects at a path, and sets the numbers there to 0.',
  run(call, args, context) {
    if (args.remaining > 2) throw wrongArity(call.command.name);
    const key = args.next();
    const path = context.optionalPath(args);
    const count = edit(call, key, (document) => {
      const matches = outermost(document.find(path).filter(({ value }) => isClearable(value)));
      if (matches.some(isPackedItem)) throw PACKED_ITEM;
      for (const match of matches) document.set(match, cleared(match.value));
      return matches.length;
    });
    call.reply.integer(count);
  },
});

function deleteValues({ db, reply }: Call, args: Args, context: JsonContext): void {
  const key = args.next();
  const path = context.optionalPath(args);
  // Deleting the key announces the event, if it comes to that.
  const events: KeyEvent[] = [];
  const count = db.update(key, JsonDocument, events, (document) => {
    if (path.isRoot) return 1;
    const removed = document.remove(outermost(document.find(path)));
    if (isContainer(document.root) && document.root.length > 0) events.push(DELETED);
    return removed;
  });
  if (count && events.length === 0) db.delete(key, DELETED);
  reply.integer(count ?? 0);
}

function isClearable(json: Json): boolean {
  return isContainer(json) ? json.length > 0 : isNumber(json) && toDouble(json) !== 0;
}

function cleared(json: Json): Json {
  if (!isContainer(json)) return 0;
  return isArray(json) ? new ArrayNode([]) : new ObjectNode();
}
