import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { showCommand } from '../support/resp.ts';
import { firstDifference } from './differences.ts';
import { Draw } from './draw.ts';

export const SEQUENCE_LENGTH = 60;
/** A difference that does not show every time came from elapsed time. */
export const CONFIRMATIONS = 3;
const MAX_REPORTS = 6;

export async function loadFamilies(names) {
  const folder = new URL('families/', import.meta.url);
  const all = names ?? readdirSync(folder).map((file) => file.replace(/\.ts$/, ''));
  return Promise.all(all.map(async (name) => ({ name, ...(await import(new URL(`${name}.ts`, folder))).default })));
}

/** Runs the sequences, prints each difference shrunk, and returns how many runs differed. */
export async function compareSequences([redis, resplica], families, { runs, seed }) {
  const mixable = families.filter(({ solo }) => !solo);
  let failures = 0;
  let run = 0;
  for (; run < runs && failures < MAX_REPORTS; run++) {
    const runSeed = seed * 1_000_003 + run;
    const draw = new Draw(runSeed);
    const chosen = run % 2 === 1 && mixable.length > 1 ? mixable : [draw.pick(families)];
    const plan = {
      protocol: draw.pick([2, 3]),
      config: Object.assign({}, ...chosen.map(({ configs = [] }) => draw.pick([{}, ...configs]))),
      setup: chosen.flatMap(({ setup = [] }) => setup.map((template) => draw.words(template))),
    };
    const tolerances = Object.assign({}, ...chosen.map(({ same }) => same));
    let firstSeen;
    const differenceIn = async (commands) => {
      let difference;
      for (let i = 0; i < CONFIRMATIONS && (i === 0 || difference !== undefined); i++) {
        const results = await Promise.all([redis, resplica].map((subject) => subject.run({ ...plan, commands })));
        difference = firstDifference(commands, tolerances, ...results);
        firstSeen ??= difference;
      }
      return difference;
    };
    const commands = Array.from({ length: SEQUENCE_LENGTH }, () => drawCommand(draw, chosen));
    if ((await differenceIn(commands)) === undefined) {
      if (firstSeen !== undefined) console.log(`\nRun ${run} of seed ${seed} agreed when repeated: ${firstSeen}`);
      continue;
    }
    failures++;
    const shrunk = await shrink(commands, differenceIn);
    console.log(`\nRun ${run} of seed ${seed}, RESP${plan.protocol}, ${JSON.stringify(plan.config)}`);
    for (const words of shrunk) console.log(`  ${showCommand(words).slice(0, 2000)}`);
    console.log(`differs in ${(await differenceIn(shrunk)) ?? 'some runs only'}`);
  }
  console.log(`\n${run} sequences of ${SEQUENCE_LENGTH} commands, ${failures} with a difference`);
  return failures;
}

export function drawCommand(source, families) {
  for (;;) {
    const family = source.pick(families);
    const draw = new Draw(source.random.int32(), family.pools);
    const choice = draw.pick(family.commands);
    const words = draw.damage((typeof choice === 'function' ? choice(draw) : draw.words(choice)).map(String));
    const plain = [words[0].toUpperCase(), ...words.slice(1)];
    if (!families.some(({ skip }) => skip?.(plain, { isMixed: families.length > 1 }))) return words;
  }
}

async function shrink(commands, differenceIn) {
  const agrees = fc.asyncProperty(fc.subarray(commands), async (some) => (await differenceIn(some)) === undefined);
  const { counterexample } = await fc.check(agrees, { examples: [[commands]], numRuns: 1 });
  return counterexample?.[0] ?? commands;
}
