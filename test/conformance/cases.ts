import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { splitWords } from '../../src/util/bytes/split-words.ts';
import { RawClient } from '../support/raw-client.ts';
import { showFrame } from '../support/resp.ts';

const FOLDER = new URL('cases/', import.meta.url);
const REPLY = '  -> ';

export function caseFiles() {
  return readdirSync(FOLDER).map((file) => file.replace(/\.txt$/, ''));
}

/** Each case's title, and its lines: commands, and the replies recorded for them. */
export function readCases(name) {
  const [, ...blocks] = readFileSync(new URL(`${name}.txt`, FOLDER), 'latin1').split(/^# /m);
  return blocks.map((block) => {
    const [title, ...lines] = block.split('\n').filter((line) => line !== '');
    return { title, lines };
  });
}

/** Runs a case's commands, and gives its lines with this server's replies. */
export async function play({ lines }, port) {
  const client = await RawClient.connect(port);
  const played = [];
  for (const line of lines.filter((each) => !each.startsWith(REPLY))) {
    const words = splitWords(line);
    client.send(...words);
    const frame = await client.frame();
    played.push(line);
    // HELLO's reply holds the connection's id.
    if (words[0] !== 'HELLO' || frame.type === '-') played.push(REPLY + showFrame(frame));
  }
  client.close();
  return played;
}

export async function recordCases(name, startRedis) {
  const blocks = [];
  for (const each of readCases(name)) {
    const redis = await startRedis();
    blocks.push([`# ${each.title}`, ...(await play(each, redis.port)), ''].join('\n'));
    await redis.close();
  }
  writeFileSync(new URL(`${name}.txt`, FOLDER), blocks.join('\n'), 'latin1');
  console.log(`${name}: ${blocks.length} cases recorded`);
}
