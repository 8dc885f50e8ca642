/** A hash's notifications name the fields concerned as well as the key. */
import { EventClass, type KeyEvent } from '../../store/events.ts';
import type { Slice } from '../../util/bytes/slice.ts';

/** An event is read only after the change, so the change may fill `fields`. */
export function fieldEvent(name: string, fields: readonly Slice[]): KeyEvent {
  return { name, eventClass: EventClass.hash, fields };
}

/** An event about `field value` pairs. It lists their fields only if asked, which spares most HSETs an array. */
export class PairsEvent implements KeyEvent {
  readonly eventClass: EventClass = EventClass.hash;

  constructor(
    readonly name: string,
    private readonly words: readonly Slice[],
    private readonly first: number,
  ) {}

  get fields(): Slice[] {
    return this.words.slice(this.first).filter((_, index) => index % 2 === 0);
  }
}
