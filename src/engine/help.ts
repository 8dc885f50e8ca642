/** A container such as CLIENT, and its HELP, derived from the subcommands that are declared for it. */
import type { Reply } from '../protocol/reply.ts';
import { wrongArity } from '../util/reply-error.ts';
import type { Command, CommandSpec } from './command.ts';

export function containerSpec(firstSubcommand: Command): CommandSpec {
  const name = firstSubcommand.name.split('|')[0];
  return {
    syntax: `${name.toUpperCase()} subcommand [argument ...]`,
    summary: `Groups the ${name.toUpperCase()} subcommands.`,
    since: firstSubcommand.spec.since,
    arity: -2,
    flags: [],
    categories: [],
    run() {
      throw wrongArity(name);
    },
  };
}

export function helpSpec(container: Command): CommandSpec {
  const name = container.name.toUpperCase();
  return {
    syntax: `${name} HELP`,
    summary: 'Lists the subcommands.',
    since: container.spec.since,
    arity: 2,
    flags: ['loading', 'stale'],
    ...(container.spec.categories?.length && { categories: container.spec.categories }),
    run({ reply }) {
      const specs = [...(container.subcommands?.values() ?? [])].reverse().map(({ spec }) => spec);
      writeHelp(
        reply,
        name,
        specs.map(({ syntax, summary }) => ({ syntax: syntax.slice(name.length + 1), summary })),
      );
    },
  };
}

export function writeHelp(
  reply: Reply,
  name: string,
  entries: readonly Pick<CommandSpec, 'syntax' | 'summary'>[],
): void {
  reply.array(1 + entries.length * 2);
  reply.status(`${name} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:`);
  for (const { syntax, summary } of entries) {
    reply.status(syntax);
    reply.status(`    ${summary}`);
  }
}
