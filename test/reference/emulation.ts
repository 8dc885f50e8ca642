// Compares resplica under `emulate` with the server that it emulates: which commands exist, and which requests are
// refused. What the two answer when both accept a request is left to the comparison with Redis 8.8.
import { showCommand, showFrame } from '../support/resp.ts';
import { Draw } from './draw.ts';
import { NEVER_SENT, ONE_SIDED, ONLY_HERE, ONLY_THERE } from './emulation-cases.ts';
import { CONFIRMATIONS, drawCommand, SEQUENCE_LENGTH } from './sequences.ts';

/** RESET and the closing ECHO. */
const TRAILING_REPLIES = 2;
const ACCEPTED = { type: '+', text: 'accepted' };

/** The value of `emulate` that matches a server. */
export async function emulationOf(subject) {
  const { text } = await subject.ask('INFO', 'server');
  return /^valkey_version:/m.test(text) ? 'valkey-9' : /^redis_version:(\d+\.\d+)/m.exec(text)[1];
}

/** Prints the commands, directives, ACL categories and names in Lua that only one side has, and counts them. */
export async function compareNames(subjects, emulate) {
  const [real, emulated] = await Promise.all(subjects.map(namesOf));
  // A plain build of Redis 8 lacks the modules of its distribution.
  const isListed = (name, list) =>
    /^command \w+\./.test(name) || list.some((each) => holdsFor(each, emulate) && each.names.test(name));
  const missing = [...real].filter((name) => !emulated.has(name) && !isListed(name, ONLY_THERE));
  const extra = [...emulated].filter((name) => !real.has(name) && !isListed(name, ONLY_HERE));
  for (const name of missing) console.log(`missing: ${name}`);
  for (const name of extra) console.log(`only in resplica: ${name}`);
  console.log(`emulate ${emulate}: ${real.size} names, ${missing.length} missing and ${extra.length} extra`);
  return missing.length + extra.length;
}

async function namesOf(subject) {
  const texts = async (...words) => (await subject.ask(...words)).items.map(({ text }) => text);
  const entries = (await subject.ask('COMMAND')).items.flatMap((entry) => [entry, ...(entry.items[9]?.items ?? [])]);
  const lua = `local names = {}
    for name in pairs(_G) do names[#names + 1] = name end
    for _, library in ipairs({'redis', 'cjson'}) do
      for name in pairs(_G[library]) do names[#names + 1] = library .. '.' .. name end
    end
    return names`;
  return new Set([
    ...entries.map(({ items }) => `command ${items[0].text.toLowerCase()}`),
    ...(await texts('CONFIG', 'GET', '*')).filter((_, i) => i % 2 === 0).map((name) => `directive ${name}`),
    ...(await texts('ACL', 'CAT')).map((name) => `category ${name}`),
    ...(await texts('EVAL', lua, 0)).map((name) => `lua ${name}`),
  ]);
}

/**
 * Runs random sequences, and returns how many had a request that only one side refused, and that is not a listed case.
 * A listed request is taken out and the sequence run again, since the two sides' data differ from there on.
 */
export async function compareRefusals(subjects, families, emulate, { runs, seed, restart }) {
  const cases = ONE_SIDED.filter((each) => holdsFor(each, emulate));
  const neverSent = NEVER_SENT.filter((each) => holdsFor(each, emulate));
  const mixable = families.filter(({ solo }) => !solo);
  const counts = new Map();
  const count = (why) => counts.set(why, (counts.get(why) ?? 0) + 1);
  let failures = 0;
  for (let run = 0; run < runs; run++) {
    const draw = new Draw(seed * 1_000_003 + run);
    const chosen = run % 2 === 1 && mixable.length > 1 ? mixable : [draw.pick(families)];
    const setup = chosen.flatMap(({ setup = [] }) => setup.map((template) => draw.words(template)));
    const plan = { protocol: draw.pick([2, 3]), setup };
    const commands = Array.from({ length: SEQUENCE_LENGTH }, () => drawCommand(draw, chosen)).filter(
      (words) => !neverSent.some(({ request }) => request.test(words.join(' '))),
    );
    for (let sightings = 0; ; ) {
      const found = await oneSidedRefusal(subjects, plan, commands, restart);
      if (found === undefined) break;
      const listed = cases.find((each) => describes(each, found));
      if (listed === undefined) {
        if (++sightings < CONFIRMATIONS) continue;
        failures++;
        const [real, emulated] = found.frames.map((frame) => showFrame(frame).slice(0, 200));
        console.log(
          `Run ${run}: ${showCommand(found.words).slice(0, 200)}\n  real:     ${real}\n  resplica: ${emulated}`,
        );
        break;
      }
      count(listed.why);
      if (found.index === undefined) break;
      commands.splice(found.index, 1);
    }
  }
  for (const [why, times] of counts) console.log(`${String(times).padStart(6)} × ${why}`);
  console.log(
    `${runs} sequences of ${SEQUENCE_LENGTH} commands, ${failures} with a refusal on one side that is not listed`,
  );
  return failures;
}

async function repliesOf(subject, { protocol, setup }, commands) {
  await subject.prepare(setup);
  return subject.replies(commands, protocol);
}

async function oneSidedRefusal(subjects, plan, commands, restart) {
  const [real, emulated] = await Promise.all(subjects.map((subject) => repliesOf(subject, plan, commands)));
  if (isError(emulated.at(-1))) throw new Error(`resplica closed or hung:\n${commands.map(showCommand).join('\n')}`);
  if (isError(real.at(-1))) return fatalRequest(subjects, plan, commands, restart);
  // With messages among the replies, there is no telling which request a reply is for.
  const isAligned = real.length === commands.length + TRAILING_REPLIES && emulated.length === real.length;
  if (!isAligned) return unalignedRefusal(real, emulated);
  let queued = [];
  for (const [index, words] of commands.entries()) {
    const frames = [real[index], emulated[index]];
    if (isOneSided(frames)) return { index, words, frames };
    if (/^exec$/i.test(words[0]) && frames.every(({ items }) => items?.length === queued.length)) {
      const results = queued.map((at, i) => ({
        index: at,
        words: commands[at],
        frames: frames.map(({ items }) => items[i]),
      }));
      const found = results.find((each) => isOneSided(each.frames));
      if (found !== undefined) return found;
    }
    if (frames[0].text === 'QUEUED') queued.push(index);
    else if (/^multi$/i.test(words[0]) && frames[0].text === 'OK') queued = [];
  }
  return undefined;
}

/** A crash counts as a refusal. It loses the replies before it, so ever longer beginnings of the sequence are tried. */
async function fatalRequest(subjects, plan, commands, restart) {
  await restart();
  for (const [index, words] of commands.entries()) {
    const last = (await repliesOf(subjects[0], plan, commands.slice(0, index + 1))).at(-1);
    if (!isError(last)) continue;
    await restart();
    return { index, words, frames: [last, ACCEPTED] };
  }
  throw new Error(`the real server closed or hung, but not when repeated:\n${commands.map(showCommand).join('\n')}`);
}

/** Then the two sides' errors are paired in their order. */
function unalignedRefusal(...sides) {
  const [real, emulated] = sides.map((frames) => frames.filter(isError));
  if (real.length === emulated.length) return undefined;
  const longer = real.length > emulated.length ? real : emulated;
  const shorter = longer === real ? emulated : real;
  const error = longer.find(({ text }, i) => text !== shorter[i]?.text);
  return { index: undefined, words: [], frames: longer === real ? [error, ACCEPTED] : [ACCEPTED, error] };
}

const isError = ({ type }) => type === '-';
const isOneSided = ([real, emulated]) => isError(real) !== isError(emulated);
const holdsFor = ({ servers }, emulate) => servers === undefined || servers.split(' ').includes(emulate);

function describes({ request = /^/, there, here }, { words, frames }) {
  const [pattern, { text }] = isError(frames[0]) ? [there, frames[0]] : [here, frames[1]];
  return pattern?.test(text) && request.test(words.join(' '));
}
