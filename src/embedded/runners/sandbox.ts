/**
 * Under Jest the server lives outside the test's sandbox, which has an Array, a Set, an Error and a Date of its own.
 * `toEqual` and `instanceof` would reject the server's, so whatever goes to the test is copied.
 */
import { types } from 'node:util';
import { copyPlain, type Realm } from '../../features/controls/copy-plain.ts';
import type { ServerControls } from '../api.ts';

export type Sandbox = Realm & Pick<typeof globalThis, 'Promise' | 'Date'>;
type Method = (...args: unknown[]) => unknown;

/** These give plain data. The other controls give nothing, or a handle that must stay as it is. */
const GIVE_DATA: readonly PropertyKey[] = ['call', 'callBuffer', 'getData', 'waitFor'];

export function seenFrom(sandbox: Sandbox, server: ServerControls): ServerControls {
  const copy = (value: unknown): unknown => copyPlain(value, sandbox);
  const rethrow = (error: unknown): never => {
    throw copy(error);
  };

  /** `off` must find the function that `on` was given. */
  const callbacks = new WeakMap<object, Method>();
  const inward = (argument: unknown): unknown => {
    if (typeof argument !== 'function') return argument;
    if (!callbacks.has(argument)) callbacks.set(argument, (...args) => argument(...args.map(copy)));
    return callbacks.get(argument);
  };

  const viewOf = <T extends object>(target: T, own: Partial<T> = {}): T => {
    const wrap =
      (name: PropertyKey, method: Method): Method =>
      (...args) => {
        const outward = (value: unknown): unknown => (GIVE_DATA.includes(name) ? copy(value) : value);
        try {
          const result = method.apply(target, args.map(inward));
          if (result === target) return view;
          return types.isPromise(result) ? sandbox.Promise.resolve(result.then(outward, rethrow)) : outward(result);
        } catch (error) {
          return rethrow(error);
        }
      };
    const view = new Proxy(own, {
      has: (_, name) => name in target,
      get(_, name) {
        if (Object.hasOwn(own, name)) return Reflect.get(own, name);
        const value: unknown = Reflect.get(target, name);
        return typeof value === 'function' ? wrap(name, value as Method) : value;
      },
    }) as T;
    return view;
  };

  const follow = (now = (): number => sandbox.Date.now()): void => viewOf(server.clock).follow(now);
  return viewOf(server, { clock: viewOf(server.clock, { follow }), faults: viewOf(server.faults) });
}
