/** What the page can ask of the backend. Keys, values and replies are byte strings: one character for each byte. */

/** Bytes, or the start of bytes that are too long to send whole. */
export type Text = string | { readonly start: string; readonly length: number };

export interface Api {
  poll(params: object): Status;
  logIn(params: { user: string; password: string }): null;
  /** The page is closing. */
  leave(params: object): null;
  /** Works on for a moment. The page asks again, without `isFresh`, until the progress is 1. */
  tree(params: TreeQuery & { isFresh: boolean }): Tree;
  /** Null if there is no such key. */
  value(params: ValueQuery): ValuePage | null;
  inside(params: { db: number; key: string }): Inside | null;
  /** A line on the console's connection, which stays open. */
  run(params: { db: number; line: string }): Outcome;
  /** Closes that connection, which ends a blocked command or a subscription. */
  hangUp(params: object): null;
  /** Commands on a connection of their own. Several make a transaction. */
  edit(params: { db: number; commands: readonly (readonly string[])[] }): Outcome;
  commands(params: object): CommandHelp[];
}

export type Params<Method extends keyof Api> = Parameters<Api[Method]>[0];
export type Result<Method extends keyof Api> = ReturnType<Api[Method]>;

export type Status = { readonly needsLogin: true } | Report;

export interface Report {
  readonly needsLogin: false;
  readonly user: string;
  readonly port: number;
  /** By the server's clock. */
  readonly now: number;
  /** Differs whenever the data may. */
  readonly version: string;
  /** The keys in each database that the user may select, by its number. */
  readonly databases: readonly (readonly [number, number])[];
  /** Each of the next three is missing if the user has no right to it. */
  readonly counters?: Counters;
  readonly traffic?: Traffic;
  readonly controls?: ControlState;
  /** What the console's connection was sent without asking, such as published messages. */
  readonly messages: readonly string[];
}

export interface Counters {
  readonly commands: number;
  readonly memory: number;
  readonly hits: number;
  readonly misses: number;
}

/** What has happened since the last poll. */
export interface Traffic {
  readonly commands: readonly SeenCommand[];
  /** How many more ran after those. */
  readonly skipped: number;
}

export interface SeenCommand {
  readonly time: number;
  readonly client: string;
  readonly db: number;
  readonly words: readonly Text[];
  readonly wordCount: number;
  /** The start of it, in RESP. */
  readonly reply: string;
  /** Null if it was refused, or gave up waiting. */
  readonly microseconds: number | null;
  /** Run by a script or a transaction. */
  readonly isNested: boolean;
}

export interface ControlState {
  readonly isFrozen: boolean;
  readonly faults: readonly { readonly kind: string; readonly options: string; readonly hits: number }[];
  readonly snapshots: readonly string[];
}

export interface Outcome {
  /** As redis-cli prints it. */
  readonly text: string;
  readonly isError: boolean;
  /** The connection's database afterwards. */
  readonly db: number;
}

export interface CommandHelp {
  readonly name: string;
  readonly syntax: string;
  readonly summary: string;
}

export interface KeySummary {
  readonly key: Text;
  readonly type: string;
  readonly encoding: string;
  readonly bytes: number;
  readonly deadline: number | null;
}

export interface TreeQuery {
  readonly db: number;
  /** Text that a key must hold, or a glob if it has `*`, `?` or `[`. */
  readonly filter: string;
  /** Empty for any. */
  readonly type: string;
  /** The open folders by their prefix, each with the number of rows to list. The root's prefix is empty. */
  readonly open: readonly (readonly [string, number])[];
}

export interface Tree {
  readonly progress: number;
  /** The server's time that the scan has taken. */
  readonly milliseconds: number;
  readonly levels: readonly Level[];
}

export interface Level {
  readonly prefix: string;
  readonly rows: readonly (KeySummary | { readonly prefix: string; readonly count: number })[];
  /** The keys under this prefix, and how many of those are beyond the rows. */
  readonly count: number;
  readonly unlisted: number;
}

export interface ValueQuery {
  readonly db: number;
  readonly key: string;
  /** An earlier page's `next`. Empty for the first. */
  readonly cursor: string;
  /** For JSON: by its path, the first child that a container shows, or null if it is closed. */
  readonly unfolded: readonly (readonly [string, number | null])[];
}

export interface Content {
  /** Such as "3 fields". */
  readonly size: string;
  readonly sections: readonly Section[];
  readonly next?: string | undefined;
}

export interface ValuePage extends Content {
  readonly summary: KeySummary;
  /** The type, or 'hyperloglog' for a string that is one. */
  readonly form: string;
}

export type Section = { readonly title?: string } & (
  | { readonly kind: 'facts'; readonly facts: readonly (readonly [string, Text])[] }
  | { readonly kind: 'text'; readonly text: string; readonly isWhole: boolean }
  /** The rows of `elements` are the value's own, and can be edited. */
  | { readonly kind: 'elements' | 'table'; readonly columns: readonly string[]; readonly rows: readonly Row[] }
  | { readonly kind: 'json'; readonly rows: readonly JsonRow[] }
  | { readonly kind: 'series' | 'distribution'; readonly points: readonly Point[] }
  | { readonly kind: 'bars'; readonly bars: readonly (readonly [Text, number])[] }
);

export type Row = readonly Text[];
export type Point = readonly [number, number];

export const JSON_CHILDREN = 100;

export interface JsonRow {
  readonly path: string;
  /** False if no JSONPath names exactly this value. */
  readonly isEditable: boolean;
  readonly depth: number;
  readonly name: Text;
  readonly kind: 'object' | 'array' | 'string' | 'number' | 'literal';
  /** A scalar's JSON. */
  readonly text: Text;
  /** A container's number of children, and the first that is shown if it is open. */
  readonly length: number;
  readonly from: number | null;
}

export interface Inside {
  readonly summary: KeySummary;
  readonly pictures: readonly Picture[];
}

export type Picture = { readonly title: string; readonly idea: string; readonly source: string } & Drawing;

export type Drawing =
  | { readonly kind: 'bytes'; readonly runs: readonly ByteRun[]; readonly omitted: number }
  | { readonly kind: 'slots'; readonly tables: readonly SlotTable[]; readonly first: readonly Row[] }
  | { readonly kind: 'chain'; readonly blocks: readonly Block[]; readonly count: number }
  | { readonly kind: 'towers'; readonly towers: readonly Tower[]; readonly beyond: number }
  /** One character for each register, whose code is its value. */
  | { readonly kind: 'registers'; readonly registers: string };

/** Bytes that belong together, such as one element, in parts that each have a role. */
export interface ByteRun {
  readonly label: string;
  readonly meaning: Text;
  readonly parts: readonly { readonly role: 'header' | 'tag' | 'data' | 'backlen'; readonly bytes: Text }[];
}

export interface SlotTable {
  readonly name: string;
  readonly size: number;
  /** The first slots: free `.`, emptied by the rehash `-`, an entry at its home `h`, or one displaced `d`. */
  readonly slots: string;
}

export interface Block {
  readonly number: number;
  readonly count: number;
  readonly bytes: number;
  readonly first: Text;
}

export interface Tower {
  /** From level 0 up: each link's span, and the tower that it leads to. That may be beyond those drawn, or the end. */
  readonly links: readonly { readonly span: number; readonly to: number | 'beyond' | 'end' }[];
  readonly member: Text;
  readonly score: string;
}
