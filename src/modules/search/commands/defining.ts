/**
 * Making, changing and dropping indexes. As in Redis, each is propagated in a form that does nothing if it is done
 * already, such as FT._CREATEIFNX.
 */
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import type { Declaration } from '../../../engine/command.ts';
import type { Engine } from '../../../engine/engine.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { missingIndex, searchError } from '../errors.ts';
import { Catalog, noteChange } from '../indexes/catalog.ts';
import { SearchIndex } from '../indexes/search-index.ts';
import { readFields } from '../schema/field-syntax.ts';
import { readSchema } from '../schema/syntax.ts';
import { foldCase } from '../text/tokenizer.ts';
import { findIndex, ft, onEveryShard, requireRight } from './shared.ts';

/** One server's part in a change. */
interface Change {
  readonly call: Call;
  readonly engine: Engine;
  readonly catalog: Catalog;
  readonly args: Args;
  /** It is no error if there is nothing to do. */
  readonly isLenient: boolean;
}

const GROWS = { flags: ['write', 'denyoom'] } as const;
const DROPS = { flags: ['write'], categories: ['write', 'slow', 'dangerous'], words: [2, 3] } as const;

function defining(spec: Omit<Parameters<typeof ft>[0], 'run'>, change: (change: Change) => void): Declaration {
  const isLenient = spec.syntax.startsWith('FT._');
  return ft({
    ...spec,
    run(call) {
      onEveryShard(call, (engine, args) => change({ call, engine, catalog: engine.service(Catalog), args, isLenient }));
      call.reply.ok();
    },
  });
}

function createIndex({ call, engine, catalog, args, isLenient }: Change): void {
  if (call.db.id !== 0) throw new ReplyError('Cannot create index on db != 0');
  const name = args.next().toString();
  const old = catalog.indexes.get(name);
  if (old !== undefined && !catalog.dropIfIdle(old)) {
    if (isLenient) return;
    throw searchError('INDEX_EXISTS', 'Index already exists');
  }
  const index = new SearchIndex(engine, readSchema(name, args));
  // It will delete its documents, so it is no way around the right to do that.
  if (index.schema.idleLimitMs !== undefined) requireRight(call, index.schema, 'write');
  catalog.add(index);
  if (!index.schema.is.SKIPINITIALSCAN) catalog.indexer.backfill(index);
  noteChange(engine, ['FT._CREATEIFNX', ...call.argv.slice(1)]);
}

function alterIndex({ call, engine, catalog, args, isLenient }: Change): void {
  const index = findIndex(call, engine, args.next().toString());
  const skipsScan = args.accept('SKIPINITIALSCAN');
  if (!args.accept('SCHEMA')) throw new ReplyError('ALTER must be followed by SCHEMA');
  if (!args.accept('ADD')) throw new ReplyError('Unknown action passed to ALTER SCHEMA');
  if (args.isDone) throw new ReplyError('No fields provided');
  if (isLenient && index.schema.field(args.argv[args.position].toString())) return;
  const fields = readFields(args, index.schema);
  catalog.indexer.catchUp(index);
  for (const field of fields) index.schema.add(field);
  index.followSchema();
  if (!skipsScan) catalog.indexer.backfill(index);
  noteChange(engine, ['FT._ALTERIFNX', ...call.argv.slice(1)]);
}

/** FT.DROPINDEX keeps the documents unless it is told DD. The older FT.DROP deletes them unless it is told KEEPDOCS. */
const dropIndex =
  (option: 'DD' | 'KEEPDOCS') =>
  ({ call, engine, catalog, args, isLenient }: Change): void => {
    const name = args.next().toString();
    if (isLenient && catalog.find(name) === undefined) return;
    const index = findIndex(call, engine, name);
    const given = args.oneOf([option, '_FORCEKEEPDOCS', '']);
    if (!args.isDone) throw searchError('ARG_UNRECOGNIZED', 'Unknown argument');
    const isAsked = option === 'DD' ? given === 'DD' : !given;
    const deletes = given !== '_FORCEKEEPDOCS' && (isAsked || index.schema.idleLimitMs !== undefined);
    if (deletes) requireRight(call, index.schema, 'write');
    catalog.drop(index, deletes);
  };

const setAlias =
  (mayMove: boolean) =>
  ({ call, engine, catalog, args, isLenient }: Change): void => {
    const [alias, name] = args.rest().map(String);
    if (!catalog.indexes.has(name)) throw missingIndex(call, name);
    const index = findIndex(call, engine, name);
    if (catalog.indexes.has(alias)) throw new ReplyError('Alias conflicts with an existing index name');
    const holder = catalog.aliases.has(alias) ? findIndex(call, engine, alias) : undefined;
    if (holder && !mayMove && !(isLenient && holder === index))
      throw searchError('INDEX_EXISTS', 'Alias already exists');
    catalog.setAlias(alias, index);
    noteChange(engine, [mayMove ? 'FT.ALIASUPDATE' : 'FT._ALIASADDIFNX', alias, name]);
  };

function deleteAlias({ call, engine, catalog, args, isLenient }: Change): void {
  const alias = args.next().toString();
  if (!catalog.aliases.has(alias)) {
    if (isLenient) return;
    throw new ReplyError('Alias does not exist');
  }
  findIndex(call, engine, alias);
  catalog.setAlias(alias, undefined);
  noteChange(engine, ['FT._ALIASDELIFX', alias]);
}

function addSynonyms({ call, engine, catalog, args }: Change): void {
  const index = findIndex(call, engine, args.next().toString());
  const group = args.next().toString();
  const skipsScan = args.accept('SKIPINITIALSCAN');
  catalog.indexer.catchUp(index);
  index.addSynonyms(group, args.rest().map(String).map(foldCase));
  if (!skipsScan) catalog.indexer.backfill(index);
  noteChange(engine, call.argv);
}

const SCHEMA = 'SCHEMA field [AS name] TEXT|TAG|NUMERIC|GEO|VECTOR [option ...] ...';
const CREATES = { ...GROWS, since: '1.0.0', words: [5] } as const;
const ALTERS = { ...GROWS, since: '1.0.0', words: [5] } as const;
const ALIASES = { ...GROWS, since: '1.0.0', words: [3, 3] } as const;
const UNALIASES = { flags: ['write'], since: '1.0.0', words: [2, 2] } as const;

export const create = defining(
  {
    ...CREATES,
    syntax: `FT.CREATE index [ON HASH|JSON] [PREFIX count prefix ...] [option ...] ${SCHEMA}`,
    summary: 'Creates an index.',
  },
  createIndex,
);
export const createIfNew = defining(
  { ...CREATES, syntax: `FT._CREATEIFNX index [option ...] ${SCHEMA}`, summary: 'Creates an index, unless it exists.' },
  createIndex,
);
export const alter = defining(
  {
    ...ALTERS,
    syntax: 'FT.ALTER index [SKIPINITIALSCAN] SCHEMA ADD field type ...',
    summary: 'Adds fields to an index.',
  },
  alterIndex,
);
export const alterIfNew = defining(
  {
    ...ALTERS,
    syntax: 'FT._ALTERIFNX index [SKIPINITIALSCAN] SCHEMA ADD field type ...',
    summary: 'Adds fields that an index lacks.',
  },
  alterIndex,
);
export const drop = defining(
  {
    ...DROPS,
    since: '2.0.0',
    syntax: 'FT.DROPINDEX index [DD]',
    summary: 'Drops an index, and with DD its documents.',
  },
  dropIndex('DD'),
);
export const dropIfThere = defining(
  { ...DROPS, since: '2.0.0', syntax: 'FT._DROPINDEXIFX index [DD]', summary: 'Drops an index, if it exists.' },
  dropIndex('DD'),
);
export const oldDrop = defining(
  { ...DROPS, since: '1.0.0', syntax: 'FT.DROP index [KEEPDOCS]', summary: 'Drops an index and its documents.' },
  dropIndex('KEEPDOCS'),
);
export const oldDropIfThere = defining(
  {
    ...DROPS,
    since: '1.0.0',
    categories: ['write'],
    syntax: 'FT._DROPIFX index [KEEPDOCS]',
    summary: 'Drops an index and its documents, if it exists.',
  },
  dropIndex('KEEPDOCS'),
);
export const aliasAdd = defining(
  { ...ALIASES, syntax: 'FT.ALIASADD alias index', summary: 'Gives an index another name.' },
  setAlias(false),
);
export const aliasAddIfNew = defining(
  { ...ALIASES, syntax: 'FT._ALIASADDIFNX alias index', summary: 'Gives an index another name, unless it has it.' },
  setAlias(false),
);
export const aliasUpdate = defining(
  { ...ALIASES, syntax: 'FT.ALIASUPDATE alias index', summary: 'Points an alias at an index.' },
  setAlias(true),
);
export const aliasDelete = defining(
  { ...UNALIASES, syntax: 'FT.ALIASDEL alias', summary: 'Removes an alias.' },
  deleteAlias,
);
export const aliasDeleteIfThere = defining(
  { ...UNALIASES, syntax: 'FT._ALIASDELIFX alias', summary: 'Removes an alias, if it exists.' },
  deleteAlias,
);
export const synonymsUpdate = defining(
  {
    ...GROWS,
    since: '1.2.0',
    words: [4],
    syntax: 'FT.SYNUPDATE index group [SKIPINITIALSCAN] term [term ...]',
    summary: 'Adds words to a group of synonyms.',
  },
  addSynonyms,
);
