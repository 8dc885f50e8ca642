/** A stream as a read sees it: read-only down to its entries, groups, consumers and pending entries. */
import type { StreamEntry } from '../../structures/stream-block.ts';
import type { StreamId } from '../../structures/stream-id.ts';
import type { ValueView } from '../value.ts';
import type { Stream } from './stream.ts';

export type EntryView = Pick<StreamEntry, 'id' | 'fieldCount' | 'forEachField'>;

export interface LogView {
  readonly length: number;
  readonly blockCount: number;
  range(start?: StreamId, end?: StreamId): Generator<EntryView, void>;
  reverseRange(start?: StreamId, end?: StreamId): Generator<EntryView, void>;
  from(start: StreamId, count: number): EntryView[];
  first(): EntryView | undefined;
  last(): EntryView | undefined;
  find(id: StreamId): EntryView | undefined;
}

type History = 'length' | 'firstId' | 'lastId' | 'maxDeletedId' | 'entriesAdded' | 'entriesUpTo';
type Consumption = 'groups' | 'lag' | 'isReferenced' | 'idempotency' | 'hasPristineIdempotency';

export interface StreamView extends ValueView, Readonly<Pick<Stream, 'log' | History | Consumption>> {}
