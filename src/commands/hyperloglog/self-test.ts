import { command } from '../../engine/command.ts';
import { HyperLogLog } from '../../structures/hyperloglog.ts';
import { Ranks, REGISTERS } from '../../structures/hyperloglog-dense.ts';
import { MAX_RANK } from '../../structures/hyperloglog-estimate.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { Random } from '../../util/random.ts';
import { ReplyError } from '../../util/reply-error.ts';

const MOST_ELEMENTS = 100_000;
const MAX_SPARSE_BYTES = 3000;
/** Six standard errors. */
const TOLERANCE = (6 * 1.04) / Math.sqrt(REGISTERS);

export const pfselftest = command({
  syntax: 'PFSELFTEST',
  summary: "Checks the HyperLogLog's packed registers, and the accuracy of its two encodings. It touches no key.",
  since: '2.8.9',
  arity: 1,
  flags: ['admin'],
  run({ engine, reply }) {
    checkRegisters(engine.random);
    checkEstimates();
    reply.ok();
  },
});

/** Six-bit registers straddle bytes, so a write could disturb a neighbour. */
function checkRegisters(random: Random): void {
  const hll = emptyDense();
  const written = Uint8Array.from({ length: REGISTERS }, () => random.below(MAX_RANK + 1));
  for (const [register, rank] of written.entries()) hll.raise(register, rank, 0);
  const read = new Ranks();
  hll.mergeInto(read);
  const wrong = written.findIndex((rank, register) => rank !== read.bytes[register]);
  if (wrong >= 0) throw failure(`register ${wrong} should be ${written[wrong]} but is ${read.bytes[wrong]}`);
}

function checkEstimates(): void {
  const sparse = HyperLogLog.empty();
  const dense = emptyDense();
  const element = Slice.of(Buffer.alloc(4));
  for (let count = 1, checkpoint = 1; count <= MOST_ELEMENTS; count++) {
    element.buffer.writeUInt32LE(count);
    sparse.add(element, MAX_SPARSE_BYTES);
    dense.add(element, MAX_SPARSE_BYTES);
    if (count < checkpoint) continue;
    checkpoint *= 10;
    const estimate = Number(dense.recount());
    if (sparse.recount() !== estimate) throw failure(`the two encodings disagree on ${count} elements`);
    if (Math.abs(estimate - count) > Math.ceil(count * TOLERANCE)) throw failure(`${count} counts as ${estimate}`);
  }
}

function emptyDense(): HyperLogLog {
  const hll = HyperLogLog.empty();
  hll.makeDense();
  return hll;
}

function failure(what: string): ReplyError {
  return new ReplyError(`ERR TESTFAILED ${what}`);
}
