/**
 * The source of the libraries that FUNCTION LOAD took in. They are data, saved and replicated beside the keys, so they
 * are kept here and not in the scripting layer: a server with `scripting no` still writes back what it read.
 */
import { ChurnMap } from '../../util/churn-map.ts';
import { ReplyError } from '../../util/reply-error.ts';

/** The scripting layer's side: it makes the functions of a library callable. */
export interface LibraryCompiler {
  /** Throws a ReplyError if the library is faulty. */
  load(source: string): void;
  clear(): void;
}

export class FunctionLibraries {
  /** Byte strings, by library name. While there is a compiler, it keeps this up to date. */
  readonly byName = new ChurnMap<string, string>();
  compiler: LibraryCompiler | undefined = undefined;

  /** Each library's whole text, first line included, as a byte string. */
  sources(): string[] {
    return [...this.byName.values()];
  }

  /** Adds a library from a file or a primary, in place of one of the same name. Throws a ReplyError if it is faulty. */
  load(source: string): void {
    if (this.compiler !== undefined) {
      this.compiler.load(source);
      return;
    }
    const name = /^#![^\n]*?\s["']?name=["']?(\w+)/i.exec(source)?.[1];
    if (name === undefined) throw new ReplyError('ERR Missing library metadata');
    this.byName.set(name, source);
  }

  clear(): void {
    this.compiler?.clear();
    this.byName.clear();
  }
}
