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

const commandLines = ({ lines }) => lines.filter((line) => !line.startsWith(REPLY));

/** The words of each of a case's commands. */
export const commandsOf = (each) => commandLines(each).map((line) => splitWords(line));

/** A case's lines with these replies, one for each command. */
export function linesWith(each, frames) {
  return commandLines(each).flatMap((line, i) => {
    // HELLO's reply holds the connection's id.
    const isHello = splitWords(line)[0] === 'HELLO' && frames[i].type !== '-';
    return isHello ? [line] : [line, REPLY + showFrame(frames[i])];
  });
}

/** Runs a case's commands, and gives its lines with this server's replies. */
export async function play(each, port) {
  const client = await RawClient.connect(port);
  const frames = [];
  for (const words of commandsOf(each)) {
    client.send(...words);
    frames.push(await client.frame());
  }
  client.close();
  return linesWith(each, frames);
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
