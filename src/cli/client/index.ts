/** `resplica cli`: a client for people who have no redis-cli. It runs one command, piped lines, or a prompt. */
import { readFileSync } from 'node:fs';
import type { Interface } from 'node:readline';
import { byteStringOfFile } from '../../config/lines.ts';
import { loadBuiltin } from '../../platform/builtins.ts';
import { type Answer, isError, textOf } from '../../protocol/answers.ts';
import { format } from '../../protocol/format-answer.ts';
import { toByteString } from '../../util/bytes/slice.ts';
import { splitWords } from '../../util/bytes/split-words.ts';
import { stopwatch } from '../../util/clock.ts';
import { pipeInput, scanKeys } from './batch.ts';
import { HISTORY_SIZE, holdsSecret, loadHistory, saveHistory } from './history.ts';
import { Manual } from './manual.ts';
import { type ClientOptions, readOptions, USAGE } from './options.ts';
import { print } from './print.ts';
import { Session } from './session.ts';

/** The prompt tells how long a command took if it was longer than this. */
const SLOW_MS = 500;
const ERASE_LINE = '\r\x1b[K';

export async function cli(words: readonly string[]): Promise<number> {
  const options = readOptions(words);
  if (options.wantsUsage) {
    console.log(USAGE);
    return 0;
  }
  // A reader such as `head` leaves when it has seen enough.
  process.stdout.on('error', (error) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  const code = await new Console(options).run();
  await new Promise((resolve) => process.stdout.write('', resolve));
  return process.exit(code);
}

class Console {
  private readonly session: Session;
  private manual: Manual | undefined = undefined;
  /** Only on a terminal. */
  private editor: Interface | undefined = undefined;
  private isBusy = false;
  private wasInterrupted = false;

  constructor(private readonly options: ClientOptions) {
    this.session = new Session(options, (answer) => this.showUnasked(answer));
  }

  async run(): Promise<number> {
    try {
      const { mode, command, script } = this.options;
      if (mode !== undefined) return await (mode === 'scan' ? scanKeys : pipeInput)(this.session, this.options);
      if (command.length > 0 || script !== undefined) return await this.runCommand();
      if (process.stdin.isTTY) await this.runPrompt();
      else await this.runPiped();
      return 0;
    } catch (error) {
      complain(error);
      return 1;
    }
  }

  private async runCommand(): Promise<number> {
    const { options, session } = this;
    const words = options.command.map(toByteString);
    const command = options.script === undefined ? words : evaluation(options.script, words);
    if (options.takesInput)
      command.push((await loadBuiltin('node:stream/consumers').buffer(process.stdin)).toString('latin1'));
    const answer = await this.answerTo(command);
    if (answer !== undefined && options.failsOnError && isError(answer)) {
      print(`${textOf(answer)}\n`, process.stderr);
      return 1;
    }
    if (answer !== undefined) print(format(answer, options.style, command));
    await session.listen(true);
    return 0;
  }

  /** A lost connection ends it: the rest of a transaction must not run by itself on a new one. */
  private async runPiped(): Promise<void> {
    const { createInterface } = loadBuiltin('node:readline');
    for await (const line of createInterface({ input: process.stdin.setEncoding('latin1'), crlfDelay: Infinity })) {
      if ((await this.runLine(line)) === 'quit') break;
    }
  }

  private async runPrompt(): Promise<void> {
    await this.session.connect().catch(complain);
    const editor = this.openEditor();
    this.showPrompt();
    for await (const line of editor) {
      this.isBusy = true;
      editor.setPrompt('');
      const outcome = await this.runLine(toByteString(line)).catch(complain);
      this.isBusy = false;
      if (outcome === 'quit') break;
      if (this.wasInterrupted) await this.reconnect();
      else this.showPrompt();
    }
    editor.close();
  }

  /** Ctrl-C ends a wait or a subscription by ending its connection. */
  private async reconnect(): Promise<void> {
    this.wasInterrupted = false;
    await this.session.connect().catch(complain);
    this.showPrompt();
  }

  private openEditor(): Interface {
    const editor = loadBuiltin('node:readline').createInterface({
      input: process.stdin,
      output: process.stdout,
      history: loadHistory(),
      historySize: HISTORY_SIZE,
      completer: (line: string) => [this.openManual().complete(line), line],
    });
    editor.on('history', (lines) => {
      if (holdsSecret(lines[0])) lines.shift();
      else saveHistory(lines);
    });
    editor.on('SIGINT', () => {
      if (!this.isBusy && !this.session.isSubscribed) return editor.close();
      this.session.disconnect();
      if (this.isBusy) this.wasInterrupted = true;
      else void this.reconnect();
    });
    editor.on('close', () => {
      this.editor = undefined;
    });
    this.editor = editor;
    return editor;
  }

  /** A number in front repeats the command. */
  private async runLine(line: string): Promise<'quit' | undefined> {
    const words = splitWords(line);
    if (words === undefined) print('Invalid argument(s)\n');
    if (words === undefined || words.length === 0) return undefined;
    if (/^(quit|exit)$/i.test(words[0])) return 'quit';
    const times = words.length > 1 && /^-?\d+$/.test(words[0]) ? Number(words.shift()) : 1;
    if (times < 1) print('Invalid redis-cli repeat command option value.\n');
    const startedAt = stopwatch();
    for (let i = 0; i < times; i++) {
      const answer = await this.answerTo(words);
      if (answer !== undefined) print(format(answer, this.options.style, words));
    }
    const took = stopwatch() - startedAt;
    if (this.editor && this.options.style === 'labelled' && took >= SLOW_MS) print(`(${(took / 1000).toFixed(2)}s)\n`);
    await this.session.listen(false);
    return undefined;
  }

  /** Undefined if the command is the console's own, or is a SHUTDOWN that worked. */
  private async answerTo(command: readonly string[]): Promise<Answer | undefined> {
    const name = command[0].toLowerCase();
    if (name === 'help' || name === '?') {
      process.stdout.write(this.openManual().explain(command.slice(1)));
    } else if (name === 'clear' && command.length === 1) {
      console.clear();
    } else {
      await this.session.connect(command);
      return this.session.run(command).catch((error) => (name === 'shutdown' ? undefined : Promise.reject(error)));
    }
    return undefined;
  }

  /** A message goes above the line that is being typed. */
  private showUnasked(answer: Answer): void {
    const isTyping = this.editor !== undefined && !this.isBusy;
    print((isTyping ? ERASE_LINE : '') + format(answer, this.options.style));
    if (isTyping) this.editor?.prompt(true);
  }

  private showPrompt(): void {
    this.editor?.setPrompt(this.session.prompt);
    this.editor?.prompt(true);
  }

  private openManual(): Manual {
    this.manual ??= new Manual();
    return this.manual;
  }
}

/** The words of `--eval` are keys up to a comma, and arguments after it. */
function evaluation(file: string, words: readonly string[]): string[] {
  const keyCount = words.includes(',') ? words.indexOf(',') : words.length;
  return ['EVAL', byteStringOfFile(readFileSync(file)), String(keyCount), ...words.toSpliced(keyCount, 1)];
}

/** An interruption has no message. */
function complain(error: unknown): void {
  const { message } = error as Error;
  if (message !== '') console.error(message);
}
