/** What the commands that change the deadlines of fields have in common. */
import type { Call } from '../../engine/call.ts';
import type { KeyEvent } from '../../store/events.ts';
import { type Hash, NEVER } from '../../store/values/hash.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { fieldEvent } from './field-events.ts';

/** Gives the fields of one command the same new deadline: in the future, in the past, or NEVER. */
export class Retiming {
  /** The fields changed so far. */
  readonly fields: Slice[] = [];
  /** A deadline that has passed already deletes its fields at once. */
  readonly deletes: boolean;
  readonly event: KeyEvent;

  constructor(
    private readonly call: Call,
    readonly deadline: number,
  ) {
    this.deletes = call.engine.store.hasPassed(deadline);
    this.event = fieldEvent(this.deletes ? 'hdel' : deadline === NEVER ? 'hpersist' : 'hexpire', this.fields);
  }

  /** The field must exist. Says whether it changed. */
  apply(hash: Hash, field: Slice): boolean {
    if (this.deadline === NEVER && hash.deadline(field) === NEVER) return false;
    if (this.deletes) hash.delete(field);
    else hash.setDeadline(field, this.deadline);
    this.fields.push(field);
    return true;
  }

  /** Propagates the outcome rather than the request, so that it replays the same at any time. */
  propagate(key: Slice): void {
    const { call, deadline, fields } = this;
    if (fields.length === 0 || !call.engine.propagation.isActive) return;
    if (this.deletes) for (const field of fields) call.propagateAs('HDEL', key, field);
    else if (deadline === NEVER) call.propagateList(['HPERSIST', key, 'FIELDS', fields.length, ...fields]);
    else call.propagateList(['HPEXPIREAT', key, deadline, 'FIELDS', fields.length, ...fields]);
  }
}
