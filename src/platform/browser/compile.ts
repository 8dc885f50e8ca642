/** Under a Content Security Policy, this needs `'unsafe-eval'`. */
export function compile<Result>(body: string, parameters: string[]): (...values: unknown[]) => Result {
  return new Function(...parameters, body) as (...values: unknown[]) => Result;
}
