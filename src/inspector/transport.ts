/**
 * How the page reaches a backend, be it over HTTP or in a web worker. The page asks and the backend answers, and that
 * goes for events too, which the page collects several times a second. So nothing piles up for a page that is slow.
 * Requests and responses are plain JSON, which a transport carries without looking inside.
 */

export interface Request {
  /** Chosen by the page when it loads. It names the page's connection and what it has seen of the traffic. */
  readonly page: string;
  readonly method: string;
  readonly params: unknown;
}

export type Response = { readonly result: unknown } | { readonly error: string };

/** Rejects only if the backend cannot be reached. Responses may come in any order, since a command can block. */
export type Transport = (request: Request) => Promise<Response>;
