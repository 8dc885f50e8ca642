export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** The median, and the range around it. */
export function spread(values, digits = 2) {
  const [middle, low, high] = [median(values), Math.min(...values), Math.max(...values)].map((value) =>
    value.toFixed(digits),
  );
  return values.length === 1 ? middle : `${middle} (${low}–${high})`;
}

/** Round by round, since neighbouring runs share the machine's mood. */
export function ratios(values, baseline) {
  return values.map((value, round) => value / baseline[round]);
}

/** Prints the head of a Markdown table, and returns the function that prints its rows. */
export function table(...headings) {
  const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
  row(...headings);
  row(...headings.map(() => '---'));
  return row;
}

/** A bar for each `{ name, ratio }`, against a line at Redis's own throughput. */
export function chart(title, bars) {
  const [left, top, step, width] = [120, 50, 26, 640];
  const scale = (width - left - 60) / Math.max(1, ...bars.map(({ ratio }) => ratio));
  const bottom = top + bars.length * step;
  const rows = bars.map(({ name, ratio }, i) => {
    const [y, length] = [top + i * step, Math.round(ratio * scale)];
    return `<text x="${left - 8}" y="${y + 14}" text-anchor="end">${name}</text>
<rect x="${left}" y="${y}" width="${length}" height="18" fill="#3b78b5"/>
<text x="${left + 6}" y="${y + 14}" fill="#fff">${ratio.toFixed(2)}</text>`;
  });
  const line = Math.round(left + scale);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${bottom + 30}" font-family="sans-serif" font-size="13">
<title>${title}</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="${left}" y="26" font-weight="bold">${title}</text>
${rows.join('\n')}
<path d="M${line} ${top - 8}V${bottom}" stroke="#c6302b" stroke-dasharray="4 3"/>
<text x="${line}" y="${bottom + 18}" text-anchor="middle" fill="#c6302b">Redis 8.8</text>
</svg>
`;
}
