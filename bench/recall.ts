// How many of the true ten nearest VSIM finds with its default settings, and what adding and searching cost.
import { FlatIndex } from '../src/modules/vector-sets/graph/flat-index.ts';
import { FloatSpace } from '../src/modules/vector-sets/graph/float-space.ts';
import { embeddings } from '../test/modules/vector-sets/support.ts';
import { withServer } from './contenders.ts';
import { fill } from './fill.ts';
import { table } from './report.ts';

const DIMENSION = 128;
const QUERIES = 500;
const RESULTS = 10;
const SIZES = { 'ten thousand': 10_000, 'a hundred thousand': 100_000 };

const bytesOf = (vector) => Buffer.from(vector.buffer).toString('latin1');

/** The truth comes from the unquantized vectors, so what quantization loses counts as missed. */
export async function recall({ pair, match }) {
  const row = table(
    `vectors of ${DIMENSION}`,
    'server',
    'recall at ten',
    'VADD, µs of CPU',
    'VSIM, µs of CPU',
    'growth, MB',
  );
  for (const [name, size] of Object.entries(SIZES).filter(([name]) => name.includes(match))) {
    const next = embeddings(DIMENSION);
    const vectors = Array.from({ length: size }, next);
    const queries = Array.from({ length: QUERIES }, next);
    const exact = new FlatIndex(new FloatSpace(DIMENSION, 'COSINE'));
    for (const [i, vector] of vectors.entries()) exact.put(i, vector);
    const truths = queries.map((query) => exact.nearest(query, RESULTS));
    for (const contender of pair) {
      await withServer(contender, {}, async (server) => {
        const [emptyMb, started] = [server.residentMb(), server.cpuMicroseconds()];
        await fill(server, size, (i) => ['VADD', 'set', 'FP32', bytesOf(vectors[i]), `v${i}`]);
        const filled = server.cpuMicroseconds();
        let found = 0;
        for (const [i, query] of queries.entries()) {
          const reply = await server.call('VSIM', 'set', 'FP32', bytesOf(query), 'COUNT', RESULTS);
          found += truths[i].filter(({ label }) => reply.includes(`v${label}\r\n`)).length;
        }
        const costs = [
          (filled - started) / size,
          (server.cpuMicroseconds() - filled) / QUERIES,
          server.residentMb() - emptyMb,
        ];
        row(name, contender.name, (found / QUERIES / RESULTS).toFixed(3), ...costs.map(Math.round));
      });
    }
  }
}
