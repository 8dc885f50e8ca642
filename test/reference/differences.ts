import { quote } from '../../src/util/bytes/split-words.ts';
import { showCommand, showFrame } from '../support/resp.ts';
import { identical, near, unordered } from './tolerance.ts';

const DATA_TOLERANCES = { KEYS: unordered(), SMEMBERS: unordered(), HGETALL: unordered(2), PEXPIRETIME: near(60_000) };
const SHOWN_CHARACTERS = 1500;

/** Describes the first difference between what the two servers made of the commands, if there is one. */
export function firstDifference(commands, tolerances, redis, resplica) {
  let queued = [];
  for (const [i, expected] of redis.replies.entries()) {
    const words = commands[i] ?? ['(after the last command)'];
    const actual = resplica.replies[i];
    const isExec = words[0].toUpperCase() === 'EXEC' && expected.items?.length === queued.length;
    const agrees = isExec
      ? actual?.items?.length === queued.length &&
        queued.every((each, j) => same(tolerances, each, expected.items[j], actual.items[j]))
      : same(tolerances, words, expected, actual);
    if (!agrees) return report(`reply ${i + 1}, to ${showCommand(words)}`, expected, actual);
    if (expected.text === 'QUEUED') queued.push(words);
    else if (words[0].toUpperCase() === 'MULTI' && expected.text === 'OK') queued = [];
  }
  for (const [i, { words, frame }] of redis.data.entries()) {
    const actual = resplica.data[i]?.frame;
    if (!same(DATA_TOLERANCES, words, frame, actual)) return report(`afterwards, ${showCommand(words)}`, frame, actual);
  }
  const [expected, actual] = [redis, resplica].map(({ events }) => events.map(withSortedFields).map(quote));
  const at =
    expected.length > actual.length
      ? expected.findIndex((e, i) => e !== actual[i])
      : actual.findIndex((e, i) => e !== expected[i]);
  if (at === -1) return undefined;
  return `notifications from number ${at + 1}\n  Redis:    ${expected.slice(at, at + 6)}\n  resplica: ${actual.slice(at, at + 6)}`;
}

/** Fields that a hash table lists come in its order. */
function withSortedFields(event) {
  return event.startsWith('__subkeyspace')
    ? event.replace(/(?<=\|).*/s, (list) => list.split(',').sort().join())
    : event;
}

function same(tolerances, words, expected, actual) {
  if (actual === undefined) return false;
  return identical(expected, actual) || (tolerances[words[0].toUpperCase()]?.(expected, actual, words) ?? false);
}

function report(where, expected, actual) {
  const show = (frame) => (frame === undefined ? '(nothing)' : showFrame(frame).slice(0, SHOWN_CHARACTERS));
  return `${where}\n  Redis:    ${show(expected)}\n  resplica: ${show(actual)}`;
}
