/** The `resplica` command. Its first word may choose a program; otherwise all its words are for the server. */
import { cli } from './client/index.ts';
import { HELP, VERSION } from './help.ts';
import { playground } from './playground.ts';
import { run } from './run.ts';
import { serve } from './serve.ts';
import { cluster, sentinel } from './topologies.ts';

/** Takes the words after its name, and gives the exit code. What it throws is shown as one line. */
type Program = (words: readonly string[]) => Promise<number>;

const PROGRAMS = new Map<string, Program>([
  ['run', run],
  ['cli', cli],
  ['playground', playground],
  ['cluster', cluster],
  ['sentinel', sentinel],
  ['--help', printing(HELP)],
  ['-h', printing(HELP)],
  ['--version', printing(VERSION)],
  ['-v', printing(VERSION)],
]);

function printing(text: string): Program {
  return async () => {
    console.log(text);
    return 0;
  };
}

async function main(words: readonly string[]): Promise<void> {
  const program = PROGRAMS.get(words[0]);
  try {
    process.exitCode = await (program === undefined ? serve(words) : program(words.slice(1)));
  } catch (error) {
    const isBug = error instanceof TypeError || error instanceof RangeError;
    console.error(`resplica: ${isBug ? error.stack : (error as Error).message}`);
    process.exitCode = 1;
  }
}

void main(process.argv.slice(2));
