/** The modes of `resplica cli` that take no command. Each gives the exit code. */
import { once } from 'node:events';
import { secureRandomBytes } from '../../platform/crypto.ts';
import { isError, itemsOf, textOf } from '../../protocol/answers.ts';
import { format } from '../../protocol/format-answer.ts';
import { toByteString, toText } from '../../util/bytes/slice.ts';
import type { ClientOptions } from './options.ts';
import { print } from './print.ts';
import type { Session } from './session.ts';

/** `--scan`: prints the keys, one to a line. */
export async function scanKeys(session: Session, { pattern, count, style }: ClientOptions): Promise<number> {
  let cursor = '0';
  do {
    const answer = await session.run(['SCAN', cursor, 'MATCH', toByteString(pattern), 'COUNT', String(count)]);
    const [next, keys] = itemsOf(answer) ?? [];
    if (keys === undefined) throw new Error(`SCAN error: ${toText(textOf(answer))}`);
    print((itemsOf(keys) ?? []).map((key) => format(key, style === 'json' ? 'raw' : style)).join(''));
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
    cursor = textOf(next);
  } while (cursor !== '0');
  return 0;
}

/**
 * `--pipe`: sends standard input as it is, and counts the replies. It does not parse the requests, so it learns that the
 * last has been answered from the echo of a random word.
 */
export async function pipeInput(session: Session, { pipeTimeoutSeconds }: ClientOptions): Promise<number> {
  const link = await session.connect();
  const lastWord = secureRandomBytes(20).toString('hex');
  let [replies, errors] = [0, 0];
  let silence: NodeJS.Timeout | undefined;
  await new Promise<void>((resolve, reject) => {
    void link.closed.then((cause) => reject(new Error(`Error: ${cause}`)));
    link.onAnswer = (answer) => {
      if (textOf(answer) === lastWord) return resolve();
      silence?.refresh();
      replies++;
      if (!isError(answer)) return;
      errors++;
      print(`${textOf(answer)}\n`, process.stderr);
    };
    link.sendAll(process.stdin).then(() => {
      link.send(['ECHO', lastWord]);
      print('All data transferred. Waiting for the last reply...\n');
      const giveUp = (): void => reject(new Error(`No replies for ${pipeTimeoutSeconds} seconds: exiting.`));
      if (pipeTimeoutSeconds > 0) silence = setTimeout(giveUp, pipeTimeoutSeconds * 1000);
    }, reject);
  });
  print(`Last reply received from server.\nerrors: ${errors}, replies: ${replies}\n`);
  return errors === 0 ? 0 : 1;
}
