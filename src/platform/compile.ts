import { compileFunction } from 'node:vm';

/** As `new Function`, but it also works under `--disallow-code-generation-from-strings`. */
export function compile<Result>(body: string, parameters: string[]): (...values: unknown[]) => Result {
  return compileFunction(body, parameters) as (...values: unknown[]) => Result;
}
