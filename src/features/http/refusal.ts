import type { Exchange } from '../../platform/http.ts';
import { toText } from '../../util/bytes/slice.ts';

export const JSON_TYPE = 'application/json; charset=utf-8';

export const Status = { ok: 200, badRequest: 400, unauthorized: 401, methodNotAllowed: 405, tooLarge: 413 } as const;

/** The error is a byte string, as a ReplyError's text is. */
export function refuse(exchange: Exchange, status: number, error: string, headers?: Record<string, string>): void {
  exchange.respond(status, JSON_TYPE, JSON.stringify({ error: toText(error) }), headers);
}
