import { clearTimeout, setTimeout } from '../../util/clock.ts';
import { checkInteger, checkOptions } from '../../util/option-checks.ts';
import type { EventMatch, EventName, Listener, ServerEvents, WaitOptions } from './events.ts';

/** Below the five seconds that runners give a test, so that the failure says what was awaited. */
const DEFAULT_TIMEOUT_MS = 3000;
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

type Span = 'always' | 'once';

/** Who listens to a server's events. It knows nothing of the engine, which may be in another thread. */
export class Listeners {
  private readonly byEvent: { readonly [Name in EventName]: Map<Listener<Name>, Span> } = {
    command: new Map(),
    reply: new Map(),
  };
  /** What rejects each `waitFor` that is under way. */
  private readonly waits = new Set<(error: Error) => void>();

  /** `demand` hears when an event gets its first listener, and when it loses its last. */
  constructor(private readonly demand: (name: EventName, isWanted: boolean) => void) {}

  add<Name extends EventName>(name: Name, listener: Listener<Name>, span: Span): void {
    const listeners = this.of(name);
    if (typeof listener !== 'function') throw new TypeError('The listener must be a function');
    if (listeners.size === 0) this.demand(name, true);
    listeners.set(listener, span);
  }

  remove<Name extends EventName>(name: Name, listener: Listener<Name>): void {
    const listeners = this.of(name);
    if (listeners.delete(listener) && listeners.size === 0) this.demand(name, false);
  }

  /** The listeners that an event must now go to. Those that wanted only one are removed. */
  take<Name extends EventName>(name: Name): Listener<Name>[] {
    const listeners = [...this.of(name)];
    for (const [listener, span] of listeners) if (span === 'once') this.remove(name, listener);
    return listeners.map(([listener]) => listener);
  }

  waitFor<Name extends EventName>(
    name: Name,
    match: EventMatch<Name> = () => true,
    options: WaitOptions = {},
  ): Promise<ServerEvents[Name]> {
    this.of(name);
    checkOptions('waitFor', options, ['timeout']);
    const { timeout = DEFAULT_TIMEOUT_MS } = options;
    checkInteger('timeout', timeout, 0);
    const fits = testOf(match);
    return new Promise((resolve, reject) => {
      const end = (): void => {
        clearTimeout(timer);
        this.waits.delete(fail);
        this.remove(name, listener);
      };
      const fail = (error: unknown): void => {
        end();
        reject(error);
      };
      const listener: Listener<Name> = (event) => {
        try {
          if (!fits(event)) return;
          end();
          resolve(event);
        } catch (error) {
          fail(error);
        }
      };
      const wanted = typeof match === 'string' ? `for ${match}` : 'that matches';
      const late = new Error(`No '${name}' event ${wanted} came within ${timeout} ms`);
      this.add(name, listener, 'always');
      this.waits.add(fail);
      const timer = setTimeout(() => fail(late), Math.min(timeout, LONGEST_TIMEOUT_MS));
    });
  }

  /** No more events will come. */
  close(): void {
    for (const fail of this.waits) fail(new Error('The server is closed'));
  }

  private of<Name extends EventName>(name: Name): Map<Listener<Name>, Span> {
    if (Object.hasOwn(this.byEvent, name)) return this.byEvent[name];
    throw new TypeError(`There is no event '${name}'. There are: ${Object.keys(this.byEvent).join(', ')}`);
  }
}

function testOf<Name extends EventName>(match: EventMatch<Name>): (event: ServerEvents[Name]) => boolean {
  if (typeof match === 'function') return match;
  if (typeof match !== 'string') throw new TypeError("waitFor matches by a command's name, or by a function");
  const [command, subcommand] = match.trim().toUpperCase().split(/\s+/);
  return ({ name, args }) => name === command && (subcommand === undefined || args[0]?.toUpperCase() === subcommand);
}
