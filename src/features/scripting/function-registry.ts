/** The loaded libraries and their functions. A change is checked whole before any of it is made. */

import type { Engine } from '../../engine/engine.ts';
import { requireHeap } from '../../engine/heap-room.ts';
import { FunctionLibraries, type LibraryCompiler } from '../../engine/ports/function-libraries.ts';
import { EVERY_LUA_NAME, LuaDialect, type LuaNames } from '../../engine/ports/lua.ts';
import { ChurnMap } from '../../util/churn-map.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { compiledBytes } from './code-size.ts';
import type { Header, LibraryFunction } from './library-loader.ts';
import type { Machine } from './lua/machine.ts';
import { Runner, readHeader, registerAll } from './lua.lazy.ts';

export interface Library {
  readonly name: string;
  readonly source: string;
  readonly functions: readonly LibraryFunction[];
  readonly bytes: number;
}

export class FunctionRegistry implements LibraryCompiler {
  readonly libraries = new ChurnMap<string, Library>();
  /** By name in lower case. */
  private readonly functions = new ChurnMap<string, LibraryFunction>();
  private readonly sources: ChurnMap<string, string>;
  private state: Machine | undefined = undefined;

  constructor(private readonly engine: Engine) {
    this.sources = engine.service(FunctionLibraries).byName;
  }

  get functionCount(): number {
    return this.functions.size;
  }

  /** The Lua state that all functions share. */
  get machine(): Machine {
    this.state ??= this.engine.service(Runner).newMachine('FUNCTION');
    return this.state;
  }

  find(name: string): LibraryFunction | undefined {
    return this.functions.get(name) ?? this.functions.get(name.toLowerCase());
  }

  load(source: string): void {
    this.install([this.compileStored(readHeader(source))]);
  }

  /** For a library from a file or a primary. It was accepted once, perhaps by Valkey or under another `emulate`. */
  compileStored(header: Header): Library {
    try {
      return this.compile(header, Infinity);
    } catch {
      return this.compile(header, Infinity, EVERY_LUA_NAME);
    }
  }

  compile(
    { name, source, code }: Header,
    timeoutMs: number,
    names: LuaNames = this.engine.service(LuaDialect).names,
  ): Library {
    const bytes = compiledBytes(code);
    requireHeap(this.engine, bytes);
    return { name, source, bytes, functions: registerAll(this.engine, names, code, timeoutMs) };
  }

  /** Adds the libraries in place of those of the same names, or with `replacesAll`, of all. */
  install(incoming: readonly Library[], replacesAll = false): void {
    const replaced = replacesAll
      ? [...this.libraries.values()]
      : incoming.flatMap(({ name }) => this.libraries.get(name) ?? []);
    const leaving = new Set(replaced.flatMap(({ functions }) => functions));
    const arriving = new Set<string>();
    for (const { name } of incoming.flatMap(({ functions }) => functions)) {
      const holder = this.find(name);
      if (arriving.has(name.toLowerCase()) || (holder !== undefined && !leaving.has(holder))) {
        throw new ReplyError(`ERR Function ${name} already exists`);
      }
      arriving.add(name.toLowerCase());
    }
    for (const library of replaced) this.remove(library);
    for (const library of incoming) {
      this.libraries.set(library.name, library);
      this.engine.store.arena.account(library.bytes);
      this.sources.set(library.name, library.source);
      for (const entry of library.functions) this.functions.set(entry.name.toLowerCase(), entry);
    }
  }

  remove({ name, functions, bytes }: Library): void {
    this.engine.store.arena.account(-bytes);
    this.libraries.delete(name);
    this.sources.delete(name);
    for (const entry of functions) this.functions.delete(entry.name.toLowerCase());
  }

  clear(): void {
    this.install([], true);
    this.state = undefined;
  }
}
