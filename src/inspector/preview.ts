/** A reply on one line, from as much of its RESP as there is. Both are byte strings. */
export function previewReply(resp: string): string {
  let at = 0;
  let isCut = false;
  const read = (): string => {
    const lineEnd = resp.indexOf('\r\n', at);
    const marker = resp[at];
    const line = resp.slice(at + 1, lineEnd === -1 ? undefined : lineEnd);
    isCut = lineEnd === -1;
    if (isCut) return marker === '+' || marker === '-' ? `${line}...` : '...';
    at = lineEnd + 2;
    if (marker === '_' || ('$*'.includes(marker) && line === '-1')) return '(nil)';
    if ('$='.includes(marker)) {
      const text = resp.slice(at, at + Number(line));
      at += Number(line) + 2;
      isCut = text.length < Number(line);
      return isCut ? `"${text}...` : `"${text}"`;
    }
    if (!'*~>%'.includes(marker)) return line;
    const items: string[] = [];
    while (items.length < Number(line) * (marker === '%' ? 2 : 1) && !isCut) items.push(read());
    return `[${items.join(', ')}${isCut ? '' : ']'}`;
  };
  return resp === '' ? '' : read();
}
