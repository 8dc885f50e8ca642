/** sorted-btree's class. The package is CommonJS with a `default` export, which loaders unwrap once or not at all. */
import sortedBTree from 'sorted-btree';

export type BTree<K, V> = sortedBTree.default<K, V>;
export const BTree: typeof sortedBTree.default = sortedBTree.default ?? sortedBTree;
