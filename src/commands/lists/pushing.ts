import { command, type Declaration } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { type End, List } from '../../store/values/list.ts';
import { pushEvent } from './ends.ts';

export const lpush = pushing('LPUSH', 'LEFT', 'upsert', 'Adds elements at the head of a list.');
export const rpush = pushing('RPUSH', 'RIGHT', 'upsert', 'Adds elements at the tail of a list.');
export const lpushx = pushing('LPUSHX', 'LEFT', 'update', 'Adds elements at the head of a list that exists already.');
export const rpushx = pushing('RPUSHX', 'RIGHT', 'update', 'Adds elements at the tail of a list that exists already.');

function pushing(name: string, end: End, gate: 'upsert' | 'update', summary: string): Declaration {
  const event = pushEvent(end);
  return command({
    syntax: `${name} key element [element ...]`,
    summary,
    since: gate === 'upsert' ? '1.0.0' : '2.2.0',
    arity: -3,
    flags: ['write', 'denyoom', 'fast'],
    keys: [keyAt(1, 'RW', 'insert')],
    run({ db, reply }, args) {
      const size = db[gate](args.next(), List, event, (list) => {
        list.push(end, args.argv, args.position);
        return list.size;
      });
      reply.integer(size ?? 0);
    },
  });
}
