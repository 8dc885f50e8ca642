/** sorted-btree's class. The package is CommonJS with a `default` export, which loaders unwrap once or not at all. */
import sortedBTree from 'sorted-btree';

export type BTree<K, V> = sortedBTree.default<K, V>;
/** The queries that readers of a tree use. A `clone` is copy-on-write. */
export interface ReadonlyBTree<K, V>
  extends Readonly<
    Pick<BTree<K, V>, 'size' | 'has' | 'get' | 'minKey' | 'maxKey' | 'keys' | 'values' | 'valuesArray'>
  > {
  clone(): ReadonlyBTree<K, V>;
}

export const BTree: typeof sortedBTree.default = sortedBTree.default ?? sortedBTree;
