/** What the page and its worker post to each other. A command can block, so an answer repeats its question's id. */
import type { Request, Response } from '../transport.ts';

export interface Question {
  readonly id: number;
  readonly request: Request;
}

export interface Answer {
  readonly id: number;
  readonly response: Response;
}
