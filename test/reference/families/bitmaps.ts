const GET = 'GET {type} {place}';
const WRITE = '[OVERFLOW (WRAP|SAT|FAIL)] (SET|INCRBY) {type} {place} {operand}';

export default {
  commands: [
    'SET {key} {bytes}',
    'SET {key} {value}',
    'SETBIT {key} {offset} {bit}',
    'GETBIT {key} {offset}',
    'BITCOUNT {key} [{index} {index} [BYTE|BIT]]',
    'BITCOUNT {key} {index} {index} (BYTE|BIT)',
    'BITPOS {key} {bit} [{index} [{index}]]',
    'BITPOS {key} {bit} {index} {index} [BYTE|BIT]',
    'BITOP (AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) {key} {key}...',
    `BITFIELD {key} (${GET} | ${WRITE})...`,
    `BITFIELD {key} (${WRITE})...`,
    `BITFIELD_RO {key} [${GET}]... [${WRITE}]`,
    'GET {key}',
    'SADD c m',
  ],
  pools: {
    bit: ['0', '1', '0', '1', '0', '1', '2', '-1', 'x'],
    bytes: (draw) => {
      const filler = draw.pick([0, 0xff]);
      const density = draw.pick([0, 0.05, 1]);
      const byte = () => (draw.chance(density) ? draw.between(0, 255) : filler);
      return String.fromCharCode(...Array.from({ length: draw.between(0, 40) }, byte));
    },
    offset: (draw) => (draw.chance(0.95) ? draw.between(0, 200) : draw.pick(['-1', '4294967296', '#1', '', 'x'])),
    index: (draw) => draw.pick([draw.between(-45, 45), draw.between(-330, 330), draw.from('int')]),
    type: (draw) =>
      draw.chance(0.97)
        ? draw.pick(['i', 'u']) + draw.pick([1, 2, 7, 8, 31, 32, 33, 53, 62, 63, draw.between(1, 64)])
        : draw.pick(['i64', 'i64', 'u64', 'i65', 'i0', 'I8', 'U8', 'i', '', 'i08']),
    place: (draw) => (draw.chance(0.3) ? `#${draw.pick([0, 0, 1, 1, 2, 3, 5, -1, '', 2 ** 32])}` : draw.from('offset')),
    operand: (draw) => {
      const edge = (1n << BigInt(draw.pick([0, 1, 7, 8, 31, 32, 62, 63]))) + BigInt(draw.between(-2, 0));
      return draw.pick([edge, -edge, draw.between(-300, 300)]);
    },
  },
};
