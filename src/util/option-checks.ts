/** Callers in plain JavaScript have no compiler to catch a misspelt option, and a test that ignores one proves nothing. */
export function checkOptions(what: string, options: object, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null) throw new TypeError(`${what} takes an object of options`);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) throw new TypeError(`${what} has no option '${unknown}'. It has: ${known.join(', ')}`);
}

export function checkInteger(name: string, value: unknown, min: number): void {
  if (!Number.isSafeInteger(value) || (value as number) < min) {
    throw new TypeError(`${name} must be a whole number of at least ${min}, not ${String(value)}`);
  }
}

export function checkText(name: string, value: unknown): void {
  if (typeof value !== 'string' || value === '') throw new TypeError(`${name} must be a string that is not empty`);
}
