import type { Slice } from '../util/bytes/slice.ts';

/** The letters by which `notify-keyspace-events` selects events. */
export const EventClass = {
  generic: 'g',
  string: '$',
  list: 'l',
  set: 's',
  hash: 'h',
  sortedSet: 'z',
  stream: 't',
  array: 'a',
  module: 'd',
  expired: 'x',
  evicted: 'e',
  miss: 'm',
  created: 'n',
  overwritten: 'o',
  typeChanged: 'c',
} as const;

export type EventClass = (typeof EventClass)[keyof typeof EventClass];

/** Something that happened to a key, as keyspace notifications tell it. */
export interface KeyEvent {
  readonly name: string;
  readonly eventClass: EventClass;
  /** The hash fields concerned. */
  readonly fields?: readonly Slice[];
}

/** An event as a command gives it. A bare name is in the class of the value that it concerns. */
export type Announcement = string | KeyEvent;

/** One event or several. A list is read only after the change, so the change may fill it. */
export type Announcements = Announcement | readonly Announcement[];

export function genericEvent(name: string): KeyEvent {
  return { name, eventClass: EventClass.generic };
}

export const DELETED: KeyEvent = genericEvent('del');
export const EXPIRY_SET: KeyEvent = genericEvent('expire');
export const EXPIRY_REMOVED: KeyEvent = genericEvent('persist');
export const EXPIRED: KeyEvent = { name: 'expired', eventClass: EventClass.expired };
export const EVICTED: KeyEvent = { name: 'evicted', eventClass: EventClass.evicted };
export const MISSED: KeyEvent = { name: 'keymiss', eventClass: EventClass.miss };
export const CREATED: KeyEvent = { name: 'new', eventClass: EventClass.created };
export const OVERWRITTEN: KeyEvent = { name: 'overwritten', eventClass: EventClass.overwritten };
export const TYPE_CHANGED: KeyEvent = { name: 'type_changed', eventClass: EventClass.typeChanged };
