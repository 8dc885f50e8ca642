/** The few ways in which a command of another server differs from Redis 8.8's. Each wraps the command's declaration. */
import { Args } from '../../engine/args.ts';
import { Call } from '../../engine/call.ts';
import type { CommandSpec } from '../../engine/command.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { editReply, type Frame, withFields, withItems } from './frames.ts';

export type Patch = (spec: CommandSpec) => CommandSpec;

/** By the commands' names, apart by spaces. `ft.*` stands for all that begin so. */
export type Patches = Readonly<Record<string, Patch>>;

/** The fields of XINFO that hold further maps. The others may hold entries, whose fields are the user's. */
const NESTED_MAPS: readonly string[] = ['groups', 'consumers'];

export function applyPatches(all: readonly Patches[], name: string, spec: CommandSpec): CommandSpec {
  const matches = (each: string): boolean =>
    each === name || (each.endsWith('*') && name.startsWith(each.slice(0, -1)));
  return all
    .flatMap(Object.entries<Patch>)
    .reduce((patched, [names, patch]) => (names.split(' ').some(matches) ? patch(patched) : patched), spec);
}

/** Hides keywords from the command's own parser, which then refuses them as it does any word that it does not know. */
class ArgsWithout extends Args {
  constructor(
    { argv, position }: Args,
    private readonly unknown: readonly string[],
  ) {
    super(argv, position);
  }

  override accept(keyword: string, operands?: number): boolean {
    return !this.unknown.includes(keyword) && super.accept(keyword, operands);
  }

  override oneOf<const K extends string>(keywords: readonly K[]): K | undefined {
    const keyword = super.oneOf(keywords);
    if (keyword === undefined || !this.unknown.includes(keyword)) return keyword;
    this.position--;
    return undefined;
  }
}

export function withoutKeywords(keywords: readonly string[]): Patch {
  return (spec) => ({
    ...spec,
    syntax: keywords.reduce(syntaxWithout, spec.syntax),
    run: (call, args) => spec.run(call, new ArgsWithout(args, keywords)),
  });
}

/** Cuts the keyword and its operands, whether they are one of several choices or stand in brackets of their own. */
function syntaxWithout(syntax: string, keyword: string): string {
  const clause = `${keyword}\\b(?: [a-z][\\w-]*| FP16[^\\]]*)*`;
  return syntax.replace(new RegExp(` \\| ${clause}|(?<=[[<])${clause} \\| | \\[${clause}\\]`), '');
}

export function withArity(arity: number): Patch {
  return (spec) => ({ ...spec, arity });
}

/** `check` gives the error for a request that the other server does not take. */
export function refusing(check: (argv: readonly Slice[]) => ReplyError | undefined): Patch {
  return (spec) => ({
    ...spec,
    run(call, args) {
      const error = check(call.argv);
      if (error !== undefined) throw error;
      return spec.run(call, args);
    },
  });
}

export function refusingIf(isRefused: (argv: readonly Slice[]) => boolean, error: ReplyError): Patch {
  return refusing((argv) => (isRefused(argv) ? error : undefined));
}

/** Replaces what matches in the command's errors, as `String.replace` does. */
export function rewording(pattern: RegExp, replacement: string): Patch {
  return (spec) => ({
    ...spec,
    run(call, args) {
      try {
        return spec.run(call, args);
      } catch (error) {
        if (!(error instanceof ReplyError && pattern.test(error.text))) throw error;
        throw new ReplyError(error.text.replace(pattern, replacement));
      }
    },
  });
}

/** For a command that answers at once. */
export function replying(edit: (frame: Frame, call: Call) => Frame): Patch {
  return (spec) => ({
    ...spec,
    run(call, args) {
      const start = call.reply.length;
      spec.run(call, args);
      editReply(call.reply, start, (frame) => edit(frame, call));
    },
  });
}

/** For a reply that is a map, or a list of maps. */
export function withoutFields(...names: string[]): Patch {
  const prune = (frame: Frame): Frame =>
    frame.items?.[0]?.items !== undefined
      ? withItems(frame, (maps) => maps.map(prune))
      : withFields(frame, (name, value) => {
          if (names.includes(name)) return undefined;
          return NESTED_MAPS.includes(name) ? prune(value) : value;
        });
  return replying(prune);
}

export function together(...patches: Patch[]): Patch {
  return (spec) => patches.reduce((patched, patch) => patch(patched), spec);
}

/** Runs the command with other words. Those are what is propagated, so the AOF holds only what Redis 8.8 takes. */
export function runWith(call: Call, spec: CommandSpec, argv: readonly Slice[]): void {
  const { engine, command } = call;
  const inner = new Call(engine, call.client, command, argv, call.parent);
  const { dirty } = engine.store;
  spec.run(inner, new Args(argv, command.nameLength));
  call.replacements = inner.replacements;
  if (inner.replacements === undefined && engine.store.dirty !== dirty) call.propagateList(argv);
}
