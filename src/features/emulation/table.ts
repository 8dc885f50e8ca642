/** The command table as the clients of an emulated server see it. */
import type { Command, CommandSpec, Family } from '../../engine/command.ts';
import { CommandTable } from '../../engine/command-table.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { cString, ReplyError } from '../../util/reply-error.ts';
import { applyPatches, type Patches } from './patches.ts';
import type { Profile } from './profiles.ts';

const QUOTED_BYTES = 128;

class PatchedTable extends CommandTable {
  constructor(
    families: readonly Family[],
    private readonly patches: readonly Patches[],
  ) {
    super(families);
  }

  protected override adapt(name: string, spec: CommandSpec): CommandSpec {
    return applyPatches(this.patches, name, spec);
  }
}

export class EmulatedTable extends PatchedTable {
  /** It is made of the same families, so a command has the same id in both. */
  private readonly full: CommandTable;

  constructor(
    families: readonly Family[],
    private readonly profile: Profile,
    private readonly missing: ReadonlySet<string>,
    patches: readonly Patches[],
  ) {
    const { extensions = {} } = profile;
    super(families, [...patches, extensions]);
    this.full = new PatchedTable(families, [extensions]);
  }

  override get forReplay(): CommandTable {
    return this.full;
  }

  override rename(from: Slice, to: Slice): string | undefined {
    return super.rename(from, to) ?? this.full.rename(from, to);
  }

  override find(argv: readonly Slice[]): Command | undefined {
    const command = super.find(argv);
    if (!this.profile.hasPlainContainers || command?.accepts(argv.length)) return command;
    return super.find(argv.slice(0, 1));
  }

  override refusal(argv: readonly Slice[]): ReplyError {
    const error = super.refusal(argv);
    if (this.profile.unknownCommand === undefined || this.find(argv.slice(0, 1)) !== undefined) return error;
    const words = argv.slice(0, QUOTED_BYTES).map((word) => cString(word, QUOTED_BYTES));
    return new ReplyError(this.profile.unknownCommand(error.text, words));
  }

  protected override has(name: string): boolean {
    return !this.missing.has(name) && !this.missing.has(name.split('|')[0]);
  }
}
