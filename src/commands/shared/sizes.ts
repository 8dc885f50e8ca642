/** A stable sort by size. Most commands name two keys, and calling `sort` would cost more than intersecting small ones. */
export function smallestFirst<T extends { readonly size: number }>(items: readonly T[]): readonly T[] {
  if (items.length !== 2) return items.toSorted((a, b) => a.size - b.size);
  return items[0].size <= items[1].size ? items : [items[1], items[0]];
}
