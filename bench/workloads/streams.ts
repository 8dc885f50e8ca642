import { both, FEW, fieldsAndValues, SOME } from '../data.ts';
import { large, small, times } from '../workload.ts';

const ENTRY = 'sensor 1234 temperature 19.8 state running';
const ids = (count) => times(count, (n) => `${1_800_000_000_000 + n * 7}-0`);
const [FIRST] = ids(1);
const stream = (count) => [...ids(count).map((id) => `XADD stream ${id} ${ENTRY}`), 'XGROUP CREATE stream group 0'];
const delivered = (count) => [...stream(count), 'XREADGROUP GROUP group alice STREAMS stream >'];

/** On a copy for each i: of a stream of ten, for one entry (`$` is its id), and of one of 500, for 100. */
const consuming = (command, make = delivered) =>
  [
    [small, FEW, 1],
    [large, 500, SOME],
  ].map(([size, length, count]) =>
    size(
      command
        .replace('stream', 'stream:#')
        .replace('COUNTED', `${count} $`)
        .replace('SOME', count)
        .replace('$', ids(count).join(' ')),
      {
        given: () => make(length),
        before: ['COPY stream stream:# REPLACE'],
      },
    ),
  );

export const workloads = [
  small(`XADD stream MAXLEN ~ 1000 * ${ENTRY}`),
  small(`XADD stream IDMPAUTO producer MAXLEN ~ 1000 * ${ENTRY} n #`, { note: 'with IDMPAUTO' }),
  large(['XADD', 'stream', 'MAXLEN', '~', 1000, '*', ...fieldsAndValues(SOME)], { note: 'of 100 fields' }),
  ...[
    ...['XLEN stream', 'XRANGE stream - + COUNT 100', 'XREVRANGE stream + - COUNT 100'],
    ...['XREAD COUNT 100 STREAMS stream 0', 'XPENDING stream group - + 100'],
    ...['XINFO STREAM stream', 'XINFO GROUPS stream', 'XINFO CONSUMERS stream group'],
    ...['XAUTOCLAIM stream group bob 0 0 COUNT 100', `XCLAIM stream group bob 0 ${ids(5).join(' ')}`],
    ...['XSETID stream 1900000000000-0', 'XGROUP SETID stream group 0', 'XCFGSET stream IDMP-MAXSIZE 100'],
    `XIDMPRECORD stream producer message:# ${FIRST}`,
  ].flatMap((command) => both(command, delivered)),
  ...both('XGROUP CREATE stream group:# $', stream, { before: ['XGROUP DESTROY stream group:#'] }),
  ...both('XGROUP CREATECONSUMER stream group name:#', stream, { before: ['XGROUP DELCONSUMER stream group name:#'] }),
  ...consuming('XREADGROUP GROUP group alice COUNT SOME STREAMS stream >', stream),
  ...[
    ...['XACK stream group $', 'XACKDEL stream group IDS COUNTED', 'XNACK stream group FAIL IDS COUNTED'],
    ...['XDEL stream $', 'XDELEX stream DELREF IDS COUNTED', 'XTRIM stream MAXLEN SOME'],
    ...['XGROUP DESTROY stream group', 'XGROUP DELCONSUMER stream group alice'],
  ].flatMap((command) => consuming(command)),
];
