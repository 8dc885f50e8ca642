// Hashes that stay packed. Their order is Redis's to the letter, so here nothing is tolerated.
import { pools, timeless } from './hashes.ts';

export default {
  commands: [...timeless, 'HRANDFIELD {key} 1000 [WITHVALUES]'],
  pools: { ...pools, field: ['f', 'g', 'h', 'i', 'j', '1', '-70000', ''], value: ['v', 'w', '1', '300', ''] },
  skip: ([name, , count]) => name === 'HRANDFIELD' && count !== '1000',
  solo: true,
};
