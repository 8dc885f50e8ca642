/**
 * The scripts that EVALSHA can name. Those that SCRIPT LOAD brought stay until SCRIPT FLUSH. Of those that first
 * came by EVAL only the most recently used are kept, since a client that writes its data into the text sends a new
 * one each time.
 */

import type { Engine } from '../../engine/engine.ts';
import { CachedScripts } from '../../engine/ports/lua.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { ChurnMap } from '../../util/churn-map.ts';
import { parseScript } from './flags.ts';
import type { Machine } from './lua/machine.ts';
import { compileScript, Runner, sha1 } from './lua.lazy.ts';
import type { Runnable } from './runner.ts';

const MAX_EVICTABLE = 500;

interface Script extends Runnable {
  readonly source: Slice;
  readonly sha: Slice;
  readonly bytes: number;
  lastUse: number;
}

/** Scripts by their SHA-1, apart from any Lua state. */
type Sources = ReadonlyMap<string, { readonly source: Slice; readonly isEvictable: boolean }>;

export class ScriptCache {
  evictions = 0;
  sourceBytes = 0;
  private readonly bySha = new ChurnMap<string, Script>();
  /** The latest script of each length. Comparing a text with that one is far quicker than working out its SHA-1. */
  private readonly byLength = new ChurnMap<number, Script>();
  /** Likewise the latest for each beginning of a SHA-1, which spares making and hashing a string. */
  private readonly byPrefix = new ChurnMap<number, Script>();
  private readonly evictable = new Set<Script>();
  private uses = 0;
  private state: Machine | undefined = undefined;

  constructor(private readonly engine: Engine) {
    engine.service(CachedScripts).sourceOf = (sha) => this.find(sha)?.source;
    engine.statsReset.on(() => {
      this.evictions = 0;
    });
  }

  get size(): number {
    return this.bySha.size;
  }

  /** The Lua state that all these scripts share. */
  get machine(): Machine {
    this.state ??= this.engine.service(Runner).newMachine('SCRIPT');
    return this.state;
  }

  find(sha: Slice): Script | undefined {
    const latest = this.byPrefix.get(prefixOf(sha));
    if (latest?.sha.equals(sha)) return latest;
    const script = this.bySha.get(sha.toString().toLowerCase());
    if (script !== undefined) this.byPrefix.set(prefixOf(script.sha), script);
    return script;
  }

  /** Compiles the script, unless it is here already. */
  add(source: Slice, isEvictable: boolean): Script {
    const latest = this.byLength.get(source.length);
    if (latest?.source.equals(source)) return latest;
    const name = sha1(source.toString());
    const script = this.bySha.get(name) ?? this.compile(name, source.copy(), isEvictable);
    this.byLength.set(source.length, script);
    return script;
  }

  touch(script: Script): Script {
    script.lastUse = ++this.uses;
    return script;
  }

  sources(): Sources {
    const scripts = [...this.bySha.values()];
    return new Map(scripts.map((each) => [each.name, { source: each.source, isEvictable: this.evictable.has(each) }]));
  }

  /** Compiles only those that are not here already. */
  replaceAll(sources: Sources): void {
    for (const script of [...this.bySha.values()]) if (!sources.has(script.name)) this.remove(script);
    for (const [name, { source, isEvictable }] of sources) if (!this.bySha.has(name)) this.add(source, isEvictable);
  }

  clear(): void {
    for (const { bytes } of this.bySha.values()) this.engine.store.arena.account(-bytes);
    this.bySha.clear();
    this.byLength.clear();
    this.byPrefix.clear();
    this.evictable.clear();
    this.sourceBytes = 0;
    this.state = undefined;
  }

  private compile(name: string, source: Slice, isEvictable: boolean): Script {
    const { flags, code } = parseScript(source.toString(), this.engine.settings);
    const { body, bytes } = compileScript(this.engine, name, code);
    const script: Script = {
      kind: 'SCRIPT',
      name,
      flags,
      body,
      source,
      bytes,
      sha: Slice.from(name),
      lastUse: ++this.uses,
    };
    if (isEvictable && this.evictable.size >= MAX_EVICTABLE) this.evict();
    if (isEvictable) this.evictable.add(script);
    this.bySha.set(name, script);
    this.sourceBytes += source.length;
    this.engine.store.arena.account(bytes);
    return script;
  }

  /** The search costs less than the compiling that led to it, and spares each run from updating an LRU list. */
  private evict(): void {
    this.remove([...this.evictable].reduce((a, b) => (a.lastUse < b.lastUse ? a : b)));
    this.evictions++;
  }

  private remove(script: Script): void {
    this.evictable.delete(script);
    this.bySha.delete(script.name);
    this.byLength.delete(script.source.length);
    this.byPrefix.delete(prefixOf(script.sha));
    this.sourceBytes -= script.source.length;
    this.engine.store.arena.account(-script.bytes);
  }
}

function prefixOf(sha: Slice): number {
  return (sha.at(0) << 16) | (sha.at(1) << 8) | sha.at(2);
}
