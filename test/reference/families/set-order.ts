// Sets that stay packed. Their order is Redis's to the letter, so here nothing is tolerated.
import { ordered, pools } from './sets.ts';

export default {
  commands: [...ordered, 'SRANDMEMBER {key} 1000'],
  pools: { ...pools, member: ['m', 'n', 'o', '', '01'] },
  skip: ([name, , count]) => name === 'SRANDMEMBER' && count !== '1000',
  solo: true,
};
