import { parseArgs } from 'node:util';
import { Config } from '../../src/config/config.ts';
import { Network } from '../../src/features/net/index.ts';
import { Server } from '../../src/server.ts';
import { caseFiles, recordCases } from '../conformance/cases.ts';
import { startProcess } from '../support/redis-process.ts';
import { compareCatalogues } from './catalogue.ts';
import { compareNames, compareRefusals, emulationOf } from './emulation.ts';
import { compareSequences, loadFamilies } from './sequences.ts';
import { Subject } from './subject.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    family: { type: 'string' },
    runs: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    record: { type: 'string' },
  },
});
if (positionals.length !== 1) {
  console.error(
    'Usage: npm run test:reference -- <redis-server> [--family a,b] [--runs n] [--seed n] [--record name|all]',
  );
  process.exit(2);
}

if (values.record !== undefined) {
  for (const name of values.record === 'all' ? caseFiles() : values.record.split(',')) {
    await recordCases(name, () => startProcess(positionals[0]));
  }
} else {
  // The low limit on a string's length keeps a damaged offset from costing half a gigabyte.
  const directives = { save: '', 'proto-max-bulk-len': 1024 * 1024 };
  let redis = await startProcess(positionals[0], directives);
  const real = await Subject.connect(redis.port);
  const emulate = await emulationOf(real);
  const resplica = new Server(new Config({ ...directives, emulate, port: 0 }));
  await resplica.start();
  resplica.engine.log.sink = (level, message) => level === 'warning' && console.log(message);
  const subjects = [real, await Subject.connect(resplica.engine.service(Network).port)];
  const families = await loadFamilies(values.family?.split(','));
  const extent = { runs: Number(values.runs), seed: Number(values.seed) };
  let failures = 0;
  if (emulate === '8.8') {
    for (const subject of subjects) await subject.configure({ 'notify-keyspace-events': 'AKSmnoc' });
    if (values.family === undefined) failures += await compareCatalogues(subjects);
    failures += await compareSequences(subjects, families, extent);
  } else {
    if (values.family === undefined) failures += await compareNames(subjects, emulate);
    const restart = async () => {
      subjects[0].close();
      await redis.close();
      redis = await startProcess(positionals[0], directives);
      subjects[0] = await Subject.connect(redis.port);
    };
    failures += await compareRefusals(subjects, families, emulate, { ...extent, restart });
  }
  for (const subject of subjects) subject.close();
  await Promise.all([redis.close(), resplica.stop()]);
  process.exitCode = failures > 0 ? 1 : 0;
}
