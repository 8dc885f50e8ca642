/** Keyspace notifications: the store's events, published on channels that `notify-keyspace-events` selects. */

import { PubSub } from '../../engine/common.lazy.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Database } from '../../store/database.ts';
import type { KeyEvent } from '../../store/events.ts';
import { Slice } from '../../util/bytes/slice.ts';

/** The classes that the letter A stands for. */
const ALL_CLASSES = 'g$lshzxetda';

/** The listener for one value of the option. */
export function keyEventAnnouncer(engine: Engine, option: string): (db: Database, key: Slice, event: KeyEvent) => void {
  const letters = option.replace('A', () => ALL_CLASSES);
  return (db, keyBytes, { name, eventClass, fields }) => {
    const pubsub = engine.service(PubSub);
    if (pubsub.subscribers.size === 0 || !letters.includes(eventClass)) return;
    const send = (letter: string, channel: string, subject: string, message: string): void => {
      if (letters.includes(letter))
        pubsub.publish(Slice.from(`__${channel}@${db.id}__:${subject}`), Slice.from(message));
    };
    const key = keyBytes.toString();
    send('K', 'keyspace', key, name);
    send('E', 'keyevent', name, key);
    if (fields === undefined || fields.length === 0 || !/[STIV]/.test(letters)) return;
    const list = fields.map((field) => `${field.length}:${field}`).join(',');
    send('S', 'subkeyspace', key, `${name}|${list}`);
    send('T', 'subkeyevent', name, `${key.length}:${key}|${list}`);
    // The line break separates the key from the field, so a key that holds one would be ambiguous.
    if (!key.includes('\n')) for (const field of fields) send('I', 'subkeyspaceitem', `${key}\n${field}`, name);
    send('V', 'subkeyspaceevent', `${name}|${key}`, list);
  };
}
