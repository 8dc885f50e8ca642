/** HELP and completion. They come from the declarations of resplica's own commands, so they need no server. */
import { Config } from '../../config/config.ts';
import type { Command } from '../../engine/command.ts';
import { Server } from '../../server.ts';

const OVERVIEW = `  HELP <command>   what a command does, such as HELP GET or HELP CLIENT LIST
  HELP @<group>    the commands of a group
  Tab              completes a command's name
  CLEAR, QUIT      clears the screen; leaves

  Groups:`;

export class Manual {
  private readonly commands: readonly Command[] = new Server(new Config()).engine.commands.all.filter(
    (command) => command.subcommands === undefined,
  );
  private readonly groups = [...new Set(this.commands.map(({ group }) => `@${group}`))].sort();

  explain(words: readonly string[]): string {
    const topic = words.join('|').toLowerCase();
    if (topic === '') return `${OVERVIEW} ${this.groups.join(' ')}\n`;
    const entries = this.commands
      .filter(({ name, group }) => `${name}|`.startsWith(`${topic}|`) || `@${group}` === topic)
      .sort((a, b) => a.name.localeCompare(b.name))
      .map(
        ({ spec, group }) => `  ${spec.syntax}\n  summary: ${spec.summary}\n  since: ${spec.since}\n  group: ${group}`,
      );
    return entries.length === 0
      ? 'There is no such command or group. HELP lists the groups.\n'
      : `\n${entries.join('\n\n')}\n\n`;
  }

  /** The lines that `line` could grow into, in the letter case that it was begun in. */
  complete(line: string): string[] {
    const start = /^\s*(help\s+)?/i.exec(line)?.[0] ?? '';
    const typed = line.slice(start.length);
    const extras = start.trim() === '' ? ['help', 'clear', 'exit'] : this.groups;
    return [...this.commands.map(({ name }) => name.replace('|', ' ')), ...extras]
      .filter((name) => name.startsWith(typed.toLowerCase()))
      .sort()
      .map((name) => line + (/[A-Z]/.test(typed) ? name.toUpperCase() : name).slice(typed.length));
  }
}
