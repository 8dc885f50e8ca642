// Ways to compare two parsed replies (see parseFrame) where Redis itself leaves something open.

export const identical = (a, b) => a.raw === b.raw;

/** The same elements in any order, taken `size` at a time. */
export const unordered =
  (size = 1) =>
  (a, b) =>
    a.items && b.items ? a.type === b.type && sortedGroups(a, size) === sortedGroups(b, size) : identical(a, b);

/** Integers, at any depth, may differ by this much, as times do. Redis's negative codes must match exactly. */
export const near = (slack) => (a, b) => {
  if (a.items && b.items) return sameSize(a, b) && a.items.every((item, i) => near(slack)(item, b.items[i]));
  if (a.type !== ':' || b.type !== ':' || a.text < 0 || b.text < 0) return identical(a, b);
  const difference = BigInt(a.text) - BigInt(b.text);
  return difference <= slack && difference >= -slack;
};

/** The same types, sizes, nulls and errors, whatever the values: for random picks. */
export function sameShape(a, b) {
  if (a.items && b.items) return sameSize(a, b) && a.items.every((item, i) => sameShape(item, b.items[i]));
  return a.type === '-' || a.text === null || b.text === null ? identical(a, b) : a.type === b.type;
}

/** Only the type, or the error: for replies that describe the server itself. */
export const sameType = (a, b) => (a.type === '-' ? identical(a, b) : a.type === b.type);

function sameSize(a, b) {
  return a.type === b.type && a.items.length === b.items.length;
}

function sortedGroups({ items }, size) {
  const groups = [];
  for (let i = 0; i < items.length; i += size)
    groups.push(
      items
        .slice(i, i + size)
        .map((item) => item.raw)
        .join(''),
    );
  return groups.sort().join('');
}
