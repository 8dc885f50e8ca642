const elements = (draw) => {
  const first = draw.between(0, 5000);
  return Array.from(
    { length: draw.pick([10, 100, 800, 2000]) },
    (_, i) => `${draw.pick(['', 'element '])}${first + i}`,
  );
};

export default {
  commands: [
    'PFADD {key} [{member}...]',
    'PFADD {key} {member}...',
    (draw) => ['PFADD', draw.from('key'), ...elements(draw)],
    'PFCOUNT {key}',
    'PFCOUNT {key}...',
    'PFMERGE {key} [{key}...]',
    'PFDEBUG (ENCODING|DECODE|DECODE|ENCODING|TODENSE|GETREG|nonsense) {key}',
    '(GET|DEL) {key}',
    'SET {key} {forged}',
    // These cover too few registers or too many. PFADD is kept from them: Redis leaves it half done, and resplica undone.
    (draw) => ['SET', 'damaged', `HYLL\x01${'\0'.repeat(10)}\x80\x80\x7f${draw.pick(['', '\xfd', '\xff'])}`],
    '(PFCOUNT [{key}] | PFMERGE [{key}] | PFDEBUG (DECODE|TODENSE|GETREG)) damaged',
  ],
  pools: {
    key: ['a', 'b', 'c', 'd'],
    // Short runs of low values side by side, which edits must split and join.
    forged: (draw) => {
      if (draw.chance(0.1)) return draw.pick(['', 'HYLL', `HYLL${'\0'.repeat(12)}`, `HYLL\x02${'\0'.repeat(13)}`]);
      let runs = '';
      let left = 16384;
      for (let count = draw.pick([1, 50, 2000]); count > 0; count--) {
        const length = draw.between(1, 4);
        runs += String.fromCharCode((draw.chance(0.7) ? 0x80 + 4 * draw.pick([0, 0, 1, 31]) : 0) + length - 1);
        left -= length;
      }
      const tail = String.fromCharCode(0x40 + ((left - 1) >> 8), (left - 1) & 0xff);
      return `HYLL\x01${'\0'.repeat(10)}\x80${runs}${tail}`;
    },
  },
  configs: [0, 30, 300, 100000].map((bytes) => ({ 'hll-sparse-max-bytes': bytes })),
};
