/** What each picture says of itself. */
import type { Picture } from '../api.ts';

export const IDEAS = {
  entry: {
    title: 'The key’s entry',
    source: 'src/store/keyspace.ts',
    idea: 'A key is one record in an arena of buffers, with its value right behind its name. A string or a small collection lies there whole, so reading it follows no pointer.',
  },
  listpack: {
    title: 'Listpack',
    source: 'src/structures/listpack-format.ts',
    idea: 'The elements lie end to end, each as a tag, its data and a backlen for walking backwards, and a small integer fits in its tag. A lookup scans them all, which over a few hundred bytes is as quick as hashing and takes far less memory.',
  },
  outgrown: {
    title: 'Listpack, in place of a larger encoding',
    source: 'src/store/value.ts',
    idea: 'One long string would have made Redis convert this value, and OBJECT ENCODING answers as if it had. Here it stays packed for as long as it fits inside its key’s entry.',
  },
  intset: {
    title: 'Intset',
    source: 'src/structures/intset.ts',
    idea: 'A set of integers is a sorted array, searched by bisection. All have the same width, so adding one that does not fit widens them all.',
  },
  table: {
    title: 'Hash table',
    source: 'src/structures/dict.ts',
    idea: 'An entry sits at its home, the slot that the low bits of its hash name, or in the first free slot after it. At three quarters full a table of twice the size is made, and each write moves a few slots across.',
  },
  quicklist: {
    title: 'Quicklist',
    source: 'src/structures/quicklist.ts',
    idea: 'A long list is a chain of listpacks of a few kilobytes each. An edit shifts bytes within one node at most, and finding an index skips whole nodes by their counts.',
  },
  skiplist: {
    title: 'Skiplist',
    source: 'src/structures/skiplist.ts',
    idea: 'Each node holds up to 127 members in order, and one node in four also stands a level higher, so a search can leap. Each link’s span counts the members that it passes, and the spans along a search add up to a rank.',
  },
  blocks: {
    title: 'Stream blocks',
    source: 'src/structures/stream-log.ts',
    idea: 'Entries are packed into blocks of about a hundred, which a tree finds by their first ID. A stream grows in its last block, and is trimmed by dropping whole blocks from the front.',
  },
  block: {
    title: 'The last block',
    source: 'src/structures/stream-block.ts',
    idea: 'The block’s header counts its live and deleted entries, and names their fields once. Each entry is then its flags, its ID as two differences from the first, its values, and a count for walking backwards.',
  },
  registers: {
    title: 'HyperLogLog registers',
    source: 'src/structures/hyperloglog.ts',
    idea: 'Part of an element’s hash picks one of 16,384 registers, which keeps the longest run of zeros seen in the rest. Long runs are rare, so together the registers tell how many different elements have passed.',
  },
} satisfies Record<string, Pick<Picture, 'title' | 'source' | 'idea'>>;
