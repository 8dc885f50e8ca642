import type { Api, Params, Result } from '../api.ts';
import type { Transport } from '../transport.ts';

/** Rejects with the backend's error, or with `Unreachable`. */
export type Ask = <Method extends keyof Api>(method: Method, params: Params<Method>) => Promise<Result<Method>>;

export class Unreachable extends Error {}

export function connect(transport: Transport): Ask {
  const page = crypto.getRandomValues(new Uint32Array(4)).join('-');
  return async (method, params) => {
    const response = await transport({ page, method, params }).catch(() => {
      throw new Unreachable('The server cannot be reached.');
    });
    if ('error' in response) throw new Error(response.error);
    return response.result as never;
  };
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
