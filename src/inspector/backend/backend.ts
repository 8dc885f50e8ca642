import type { Engine } from '../../engine/engine.ts';
import { toText } from '../../util/bytes/slice.ts';
import { clearTimeout, setTimeout, type Timer } from '../../util/clock.ts';
import { messageOf } from '../../util/errors.ts';
import { ReplyError } from '../../util/reply-error.ts';
import type { Request, Response } from '../transport.ts';
import { type Methods, Session } from './session.ts';

const METHODS: readonly (keyof Methods)[] = [
  'poll',
  'logIn',
  'tree',
  'value',
  'inside',
  'run',
  'hangUp',
  'edit',
  'commands',
];
/** One more page takes the place of the one that has been quiet for longest. */
const MAX_PAGES = 16;
/** A browser may run a hidden page's timers only once a minute. */
const FORGET_AFTER_MS = 150_000;

/** Answers the page. It needs no socket and nothing of Node. */
export class Backend {
  /** In the order of their last requests. */
  private readonly pages = new Map<string, { readonly session: Session; readonly timer: Timer }>();

  /** The engine is asked for at each request, since a restart brings a new one. */
  constructor(private readonly findEngine: () => Engine) {}

  /** Never rejects. */
  async handle(request: Request): Promise<Response> {
    try {
      return { result: await this.answer(request) };
    } catch (error) {
      return { error: error instanceof ReplyError ? toText(error.text) : messageOf(error) };
    }
  }

  close(): void {
    for (const page of this.pages.keys()) this.forget(page);
  }

  private answer({ page, method, params }: Request): unknown {
    if (method === 'leave') return this.forget(page);
    const known = METHODS.find((name) => name === method);
    if (known === undefined) throw new Error(`There is no method ${method}.`);
    if (this.findEngine().isStopped) throw new Error('The server has stopped.');
    return this.sessionOf(page)[known](params as never);
  }

  private sessionOf(page: string): Session {
    const { pages } = this;
    const { session, timer } = pages.get(page) ?? { session: new Session(this.findEngine), timer: undefined };
    clearTimeout(timer);
    pages.delete(page);
    if (pages.size === MAX_PAGES) this.forget([...pages.keys()][0]);
    pages.set(page, { session, timer: setTimeout(() => this.forget(page), FORGET_AFTER_MS).unref() });
    return session;
  }

  private forget(page: string): null {
    clearTimeout(this.pages.get(page)?.timer);
    this.pages.get(page)?.session.close();
    this.pages.delete(page);
    return null;
  }
}
