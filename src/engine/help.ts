/** A container such as CLIENT, and its HELP, derived from the subcommands that are declared for it. */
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
      const lines = [`${name} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:`];
      for (const { spec } of [...(container.subcommands?.values() ?? [])].reverse()) {
        lines.push(spec.syntax.slice(name.length + 1), `    ${spec.summary}`);
      }
      reply.array(lines.length);
      for (const line of lines) reply.status(line);
    },
  };
}
