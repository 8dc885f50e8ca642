import { parseArgs } from 'node:util';
import { Config } from '../../src/config/config.ts';
import { Network } from '../../src/features/net/index.ts';
import { Server } from '../../src/server.ts';
import { caseFiles, recordCases } from '../conformance/cases.ts';
import { startProcess } from '../support/redis-process.ts';
import { compareCatalogues } from './catalogue.ts';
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
  const directives = { save: '', 'notify-keyspace-events': 'AKSmnoc', 'proto-max-bulk-len': 1024 * 1024 };
  const redis = await startProcess(positionals[0], directives);
  const resplica = new Server(new Config({ ...directives, port: 0 }));
  await resplica.start();
  resplica.engine.log.sink = (level, message) => level === 'warning' && console.log(message);
  const subjects = await Promise.all([redis.port, resplica.engine.service(Network).port].map(Subject.connect));
  const families = await loadFamilies(values.family?.split(','));
  let failures = values.family === undefined ? await compareCatalogues(subjects) : 0;
  failures += await compareSequences(subjects, families, { runs: Number(values.runs), seed: Number(values.seed) });
  for (const subject of subjects) subject.close();
  await Promise.all([redis.close(), resplica.stop()]);
  process.exitCode = failures > 0 ? 1 : 0;
}
