/**
 * What the files in a folder say about where they came from: their lineage (see history.ts), and whose AOF is whose.
 *
 * A file of Redis's, or of resplica 0.1, has no lineage. It is given one span, named after its bytes, so that whatever
 * is made from it can later be seen to contain it.
 */

import type { Config } from '../../config/config.ts';
import * as fs from '../../platform/fs.ts';
import { Crc64 } from '../../rdb/crc64.ts';
import { leadingProperties } from '../../rdb/loader.ts';
import { toByteString } from '../../util/bytes/slice.ts';
import { attempt } from '../../util/errors.ts';
import { sampleOf } from '../../util/files.ts';
import { AofFolder } from './aof-folder.ts';
import { ID_DIGITS, LINEAGE_PROPERTY, type Lineage, parseLineage } from './history.ts';
import { headOf } from './load.ts';

/** resplica 0.1 put the same id in an AOF's base and in each dump that it saved while that AOF was on. */
const AOF_ID_PROPERTY = 'resplica-aof-id';

export function lineageOfDump(path: string): Lineage {
  return parseLineage(propertyOf(path, LINEAGE_PROPERTY)) ?? lineageFromBytes([path]);
}

export function lineageOfAof(folder: AofFolder): Lineage {
  return folder.lineage ?? lineageFromBytes(folder.pathsToReplay);
}

export function isAofOfResplica(folder: AofFolder): boolean {
  return folder.owners.length > 0 || propertyOf(folder.pathsToReplay[0], AOF_ID_PROPERTY) !== undefined;
}

/** The names of the dumps that resplica 0.1 saved beside this AOF. */
export function dumpsSavedBeside(config: Config, folder: AofFolder): string[] {
  const [first] = folder.pathsToReplay;
  if (first === undefined || folder.owners.length > 0) return [];
  const id = propertyOf(first, AOF_ID_PROPERTY) ?? '';
  return (attempt(() => fs.readdirSync(config.path())) ?? [])
    .map(toByteString)
    .filter((name) => name.endsWith('.rdb') || name === config.values.dbfilename)
    .filter((name) => propertyOf(config.path(name), AOF_ID_PROPERTY) === id);
}

/**
 * Each `dbfilename` has an AOF of its own. The first in a folder gets Redis's name, where Redis will look for it, and
 * signs the manifest. Any other gets that name with its own in front.
 */
export function findAof(config: Config, dbfilename: string): AofFolder {
  const own = new AofFolder(config, dbfilename);
  if (own.hasFiles) return own;
  const plain = new AofFolder(config);
  // Damage is reported by whoever goes on to use the folder.
  attempt(() => plain.read());
  const owners = plain.owners.length > 0 ? plain.owners : dumpsSavedBeside(config, plain);
  return owners.length === 0 || owners.includes(dbfilename) ? plain : own;
}

function propertyOf(path: string, name: string): string | undefined {
  return attempt(() => leadingProperties(headOf(path)).get(name));
}

function lineageFromBytes(paths: readonly string[]): Lineage {
  const digest = new Crc64().add(Buffer.from(paths.map(sampleOf).join())).digest();
  return [{ id: digest.toString('hex').slice(0, ID_DIGITS), position: 1 }];
}
