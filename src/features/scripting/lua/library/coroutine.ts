/** Coroutines. `yield` lifts the frames above its `resume` off the machine's stack, and the next `resume` puts them back. */

import { BuiltinError, caught, LuaError } from '../errors.ts';
import { type Machine, Want } from '../machine.ts';
import { allocate } from '../memory.ts';
import { asString } from '../numbers.ts';
import { Closure, Coroutine, listOf, type Outcome, type Routine, type Values } from '../values.ts';
import type { Library } from './arguments.ts';

/** With the frames that it keeps while it waits. */
const COROUTINE_BYTES = 1024;

export function coroutineLibrary(): Library {
  return {
    create,
    resume: (args, machine) => machine.continueWith(resume(machine, coroutineIn(args), args.slice(1))),
    running: (_, machine) => machine.coroutine,
    status: (args) => coroutineIn(args).status,
    yield: (args, machine) => machine.continueWith(suspend(machine, args)),
    wrap(args) {
      const coroutine = create(args);
      return (values, machine) => machine.continueWith(resumeOrThrow(machine, coroutine, values));
    },
  };
}

function create([body]: Values): Coroutine {
  allocate(COROUTINE_BYTES);
  if (body instanceof Closure) return new Coroutine(body);
  throw new BuiltinError('Lua function expected', 0);
}

function coroutineIn([value]: Values): Coroutine {
  if (value instanceof Coroutine) return value;
  throw new BuiltinError('coroutine expected', 0);
}

function* resume(machine: Machine, coroutine: Coroutine, args: Values): Routine<Values> {
  if (coroutine.status !== 'suspended') return [false, `cannot resume ${coroutine.status} coroutine`];
  const outer = machine.coroutine;
  if (outer !== undefined) outer.status = 'normal';
  machine.coroutine = coroutine;
  coroutine.status = 'running';
  coroutine.resumer = machine.frame;
  try {
    return [true, ...listOf(yield enter(machine, coroutine, args))];
  } catch (thrown) {
    return [false, caught(thrown)];
  } finally {
    coroutine.status = coroutine.parked === undefined ? 'dead' : 'suspended';
    coroutine.resumer = undefined;
    machine.coroutine = outer;
    if (outer !== undefined) outer.status = 'running';
  }
}

function enter(machine: Machine, coroutine: Coroutine, args: Values): Outcome {
  const { parked } = coroutine;
  if (parked === undefined) return machine.callBack(coroutine.body, args, Want.all, false);
  coroutine.parked = undefined;
  parked.bottom.caller = machine.frame;
  machine.frame = parked.top;
  return args;
}

function* resumeOrThrow(machine: Machine, coroutine: Coroutine, args: Values): Routine {
  const [succeeded, ...results] = yield* resume(machine, coroutine, args);
  if (succeeded) return results;
  const message = asString(results[0]);
  throw message === undefined ? new LuaError(results[0]) : new BuiltinError(message);
}

function* suspend(machine: Machine, results: Values): Routine {
  const { coroutine, frame: top } = machine;
  let bottom = top;
  while (coroutine !== undefined && !bottom.isCallback && bottom.caller !== coroutine.resumer) bottom = bottom.caller;
  if (coroutine === undefined || bottom.isCallback) {
    throw new LuaError('attempt to yield across metamethod/C-call boundary');
  }
  coroutine.parked = { top, bottom };
  machine.frame = bottom.caller;
  return yield results;
}
