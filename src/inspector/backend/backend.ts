import type { Engine } from '../../engine/engine.ts';
import type { Request, Response } from '../transport.ts';

/** Answers the page. It needs no socket and nothing of Node. */
export class Backend {
  /** The engine is asked for at each request, since a restart brings a new one. */
  constructor(private readonly findEngine: () => Engine) {}

  /** Never rejects. */
  async handle({ method }: Request): Promise<Response> {
    return { error: this.findEngine().isStopped ? 'The server has stopped.' : `There is no method ${method}.` };
  }
}
