import { Crc64 } from '../../../src/rdb/crc64.ts';

/** A DUMP payload with this body, given in hex. */
function sealed(body, version = 11) {
  const bytes = Buffer.concat([Buffer.from(body.replaceAll(' ', ''), 'hex'), Buffer.of(version, 0)]);
  return Buffer.concat([bytes, new Crc64().add(bytes).digest()]).toString('latin1');
}

const ZIPLIST = '19 19000000 13000000 0400 00026162 04f3 02fe80 03f0ffff7f ff';

/** None is short by only a few bytes: Redis would read those from the payload's own footer. */
const PAYLOADS = [
  ...['00 03616263', '00 c0 07', '00 02 3132', '00 c3 05 30 00 61 e0 26 00', '00 c0 01 ffff'],
  ...['01 02 0161 c005', `0a ${ZIPLIST}`, `0e 01 ${ZIPLIST}`, '12 01 02 09 09000000 0100 0501 ff', '12 01 01 0161'],
  ...['02 02 c001 c002', '02 02 c001 0161', '0b 0c 02000000 02000000 0100 0200', '14 0a 0a000000 0100 816102 ff'],
  ...['04 01 0161 0162', '09 0d 02 01610102620000 01630000 ff', `0d ${ZIPLIST}`, '10 0b 0b000000 0200 0501 0601 ff'],
  ...['03 02 0161 03312e35 0162 fe', '05 01 0161 000000000000f03f', `0c ${ZIPLIST}`],
  ...['00 3f 61', '01 00', '02 00', '04 00', '05 00', '63 00', '02 02 0161 0161', '05 01 0161 000000000000f87f'],
].map((body) => sealed(body));

export default {
  commands: [
    'RESTORE {key} 0 {payload} [REPLACE]',
    'RESTORE {key} 0 {payload} REPLACE',
    'RESTORE {key} (1|4000000000000|9223372036854775807|-1|x) {payload} ABSTTL [REPLACE]',
    'RESTORE {key} 0 {payload} [REPLACE|IDLETIME {int}|FREQ {int}|ABSTTL]...',
    '(DUMP|OBJECT ENCODING|TYPE|DEL|PEXPIRETIME) {key}',
    'WAITAOF (0|1|2|-1|x) (0|-1|x) (0|1|-1|x|9223372036854775807)',
  ],
  pools: { payload: [...PAYLOADS, sealed('00 0161', 14), sealed('00 0161', 15), 'short', `${PAYLOADS[0]}x`] },
  configs: [
    { 'hash-max-listpack-entries': 1, 'set-max-intset-entries': 1, 'zset-max-listpack-entries': 1 },
    { 'set-max-listpack-entries': 0, 'list-max-listpack-size': 1 },
  ],
  same: {
    DUMP: (redis, resplica) => redis.type === resplica.type && (redis.text === null) === (resplica.text === null),
  },
  // Without ABSTTL the deadline depends on when each server got the command.
  skip: ([name, , ttl, , ...options]) => name === 'RESTORE' && ttl > 0 && !options.includes('ABSTTL'),
};
