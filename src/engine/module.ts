/**
 * How a module is declared: all that `RedisModule_OnLoad` registers in Redis, as one manifest in the module's index.ts.
 * Every server reads the manifest, so it holds only names, and functions that load the module's code on first use.
 */
import type { ModuleSettings } from '../config/config.ts';
import type { Tree } from '../protocol/reply.ts';
import type { ModuleType } from '../rdb/module-value.ts';
import type { AuxData } from './aux-data.ts';
import type { Family } from './command.ts';
import type { Engine, InfoFields } from './engine.ts';
import type { Feature } from './feature.ts';

export interface Module extends Feature, ModuleSettings {
  /**
   * Its entry in MODULE LIST, HELLO and INFO, which also gives its commands the `module` flag. A data type that Redis
   * builds in has none.
   */
  readonly listing?: Listing;
  /** The ACL categories that it adds, by the group of the commands that are in each. */
  readonly categories?: Readonly<Record<string, string>>;
  /** Its value types, by their TYPE names. */
  readonly types?: Readonly<Record<string, () => ModuleType>>;
  /** The classes that keep its auxiliary RDB records, by the records' names. */
  readonly auxData?: Readonly<Record<string, () => new (engine: Engine) => AuxData>>;
  /** Its own sections of INFO, each titled `name_topic` after the listing. The default INFO leaves them out. */
  infoSections?(engine: Engine): Readonly<Record<string, InfoFields>>;
}

export interface Listing {
  readonly name: string;
  /** 80800 is 8.8.0. */
  readonly version: number;
  /** What INFO shows as `usedby`, `using` and `options`. */
  readonly usedBy?: readonly string[];
  readonly using?: readonly string[];
  readonly options?: readonly string[];
}

/** The module as a feature, with its commands marked as its own and put in its ACL categories. */
export function asFeature(module: Module): Feature {
  const { families = [], categories = {}, listing } = module;
  const mark = (family: Family): Family => ({
    names: family.names,
    lookUp(name) {
      const { group, spec } = family.lookUp(name);
      const category = categories[group];
      return {
        group,
        spec: { ...(category && { categories: [category] }), ...(listing && { module: listing.name }), ...spec },
      };
    },
  });
  return { ...module, families: families.map(mark) };
}

/** The reply of MODULE LIST, which HELLO repeats. No module here comes from a file, so none has a path. */
export function moduleList({ modules }: Engine): Tree {
  return modules.flatMap(({ listing }) =>
    listing ? [{ name: listing.name, ver: listing.version, path: '', args: [] }] : [],
  );
}
