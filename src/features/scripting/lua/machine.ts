/**
 * The trampoline that runs compiled Lua.
 *
 * A Lua function is a generator, and none calls another. To call, it pushes a frame on the machine's own stack and
 * yields; the loop in `run` always resumes whichever frame is on top, and passes results down. That buys three things.
 * Recursion is bounded by a count and not by JavaScript's stack. A coroutine is just a piece of the stack set aside.
 * And the whole script can stop between any two steps, even inside `pcall` or a sort, so that the event loop can run.
 *
 * A built-in function that calls nothing back, which is nearly all of them, runs at once and needs no frame. A *plain*
 * Lua function, one that the compiler has found to be short and never to yield, also runs at once.
 */

import type { SystemError } from '../../../util/errors.ts';
import { BuiltinError, displayName, type Location, LuaError } from './errors.ts';
import type { Rand48 } from './library/math.ts';
import { allocate, SLOT_BYTES } from './memory.ts';
import { LuaTable } from './table.ts';
import {
  Closure,
  type Coroutine,
  firstOf,
  type GeneratorCode,
  isFunction,
  isTruthy,
  type LuaValue,
  type OperandName,
  type Outcome,
  PENDING,
  type PlainCode,
  type Prototype,
  type Results,
  type Routine,
  typeName,
  type Values,
} from './values.ts';

/** What a caller makes of the results: all, the first, or whether the first is true or false. */
export const Want = { all: 0, first: 1, truth: 2, falsity: 3 } as const;

/** For an operation that no line of a script asked for. */
export const NO_SITE = -1;
export const PAUSED: unique symbol = Symbol('paused');

const MAX_DEPTH = 20_000;
const MAX_CALLBACK_DEPTH = 200;
/** How many calls and loop iterations run between two calls of `shouldPause`. */
const FUEL = 2000;
/** What a step may allocate that nothing else counts: a frame, boxed numbers, short results of built-in functions. */
const STEP_BYTES = 512;
const BUILTIN_LOCATION: Location = { chunkName: '=[C]', line: -1 };

/** All that the standard library learns of the world outside. */
export interface Host {
  readonly random: Rand48;
  /** For `os.clock`. */
  seconds(): number;
  /** For `collectgarbage('count')`. */
  usedBytes(): number;
}

export class Frame {
  /** Where it is, as an index into its prototype's sites. */
  site = NO_SITE;
  /** The frames that tail calls have replaced with this one. */
  replaced = 0;
  /** Called by a built-in function or as a metamethod. Lua 5.1 cannot yield across such a call. */
  isCallback = false;
  readonly depth: number;
  callbackDepth: number;

  constructor(
    readonly routine: Routine,
    /** None for a built-in function. */
    readonly prototype: Prototype | undefined,
    /** The frame at the bottom is its own caller. */
    public caller: Frame,
    public want: number,
  ) {
    this.depth = (caller?.depth ?? 0) + 1;
    this.callbackDepth = caller?.callbackDepth ?? 0;
  }

  get location(): Location {
    const { prototype } = this;
    if (prototype === undefined) return BUILTIN_LOCATION;
    return { chunkName: prototype.chunkName, line: prototype.sites[Math.max(this.site, 0)].line };
  }

  /** What an error message starts with. */
  get position(): string {
    const { chunkName, line } = this.location;
    return this.prototype === undefined ? '' : `${displayName(chunkName)}:${line}: `;
  }

  operandName(operand: number): OperandName | undefined {
    return this.prototype?.sites[this.site]?.operands[operand];
  }
}

export class Machine {
  frame: Frame;
  coroutine: Coroutine | undefined = undefined;
  /** Compiled loops count this down, and yield when it runs out. */
  fuel = FUEL;
  private readonly bottom: Frame;
  private readonly states = new Map<new () => unknown, unknown>();
  /** What the top frame will be resumed with. */
  private resumeValue: Outcome = undefined;

  constructor(
    readonly globals: LuaTable,
    readonly stringMetatable: LuaTable,
    readonly host: Host,
    /** Asked now and then. It may throw a LuaError, as if the script had. */
    private readonly shouldPause: () => boolean,
  ) {
    this.bottom = new Frame(undefined as never, undefined, undefined as never, Want.all);
    this.bottom.caller = this.bottom;
    this.frame = this.bottom;
  }

  get isRunning(): boolean {
    return this.frame !== this.bottom;
  }

  /** Where the innermost Lua function is. */
  get location(): Location {
    let { frame } = this;
    while (frame.prototype === undefined && frame !== this.bottom) frame = frame.caller;
    return frame.location;
  }

  /** What a library remembers for this machine alone, such as the settings of `cjson`. */
  state<T>(type: new () => T): T {
    if (!this.states.has(type)) this.states.set(type, new type());
    return this.states.get(type) as T;
  }

  /** Calls a function, and returns its first result. An error that the script does not catch is thrown. */
  start(callee: LuaValue, args: Values): LuaValue | typeof PAUSED {
    this.reset();
    this.resumeValue = this.callBack(callee, args, Want.first);
    return this.run();
  }

  /** Forgets whatever was running. */
  reset(): void {
    this.frame = this.bottom;
    this.coroutine = this.resumeValue = undefined;
    this.fuel = FUEL;
  }

  /** Goes on after a pause. */
  run(): LuaValue | typeof PAUSED {
    for (;;) {
      try {
        return this.step();
      } catch (thrown) {
        this.unwind(thrown);
      }
    }
  }

  call(callee: LuaValue, args: Values, site: number, want: number): Outcome {
    const { frame } = this;
    frame.site = site;
    if (typeof callee === 'function') {
      const outcome = callee(args, this);
      if (outcome !== PENDING) return narrow(outcome, want);
      this.frame.want = want;
      return PENDING;
    }
    if (callee instanceof Closure) return this.enter(callee, args, want);
    const handler = this.metamethod(callee, '__call');
    if (!isFunction(handler)) throw this.operandError('call', callee, 0);
    return this.call(handler, [callee, ...args], site, want);
  }

  /** The new frame takes the place of the current one, which is never resumed. */
  tailCall(callee: LuaValue, args: Values, site: number): Outcome {
    const { frame } = this;
    const outcome = this.call(callee, args, site, Want.all);
    const { routine, prototype } = this.frame;
    if (outcome !== PENDING || prototype === undefined) return outcome;
    this.frame = new Frame(routine, prototype, frame.caller, frame.want);
    this.frame.replaced = frame.replaced + 1;
    this.frame.isCallback = frame.isCallback;
    this.frame.callbackDepth = frame.callbackDepth;
    return PENDING;
  }

  /** A call by a built-in function or an operator. */
  callBack(callee: LuaValue, args: Values, want: number = Want.first, isBarrier = true): Outcome {
    const { frame } = this;
    try {
      if (frame.callbackDepth + 1 >= MAX_CALLBACK_DEPTH) throw this.error('C stack overflow');
      const outcome = this.call(callee, args, frame.site, want);
      if (outcome !== PENDING) return outcome;
    } catch (thrown) {
      throw this.toLuaError(thrown, frame);
    }
    this.frame.isCallback = isBarrier;
    this.frame.callbackDepth++;
    return PENDING;
  }

  /** For a built-in function that calls back: the rest of it runs as a frame. */
  continueWith(routine: Routine): typeof PENDING {
    this.frame = new Frame(routine, undefined, this.frame, Want.all);
    return PENDING;
  }

  metatableOf(value: LuaValue): LuaTable | undefined {
    if (value instanceof LuaTable) return value.metatable;
    return typeof value === 'string' ? this.stringMetatable : undefined;
  }

  metamethod(value: LuaValue, event: string): LuaValue {
    return this.metatableOf(value)?.get(event);
  }

  /** The position of the function `level` calls up from the running built-in one. */
  positionAt(level: number): string {
    let { frame } = this;
    for (let left = level - 1; left > 0 && frame !== this.bottom; frame = frame.caller) {
      left -= 1 + frame.replaced;
      if (left < 0 || frame.caller === this.coroutine?.resumer) return '';
    }
    return frame.position;
  }

  /** An error of the language itself, at the current site. */
  error(message: string): LuaError {
    const { frame } = this;
    return new LuaError(frame.position + message, (frame.prototype ? frame : frame.caller).location);
  }

  /** `operand` says which of the site's operands the value is, if it is one. */
  operandError(action: string, value: LuaValue, operand: number): LuaError {
    const named = this.frame.operandName(operand);
    const type = `a ${typeName(value)} value`;
    return this.error(`attempt to ${action} ${named ? `${named.kind} '${named.name}' (${type})` : type}`);
  }

  private enter({ prototype, upvalues }: Closure, args: Values, want: number): Outcome {
    const { frame } = this;
    if (frame.depth >= MAX_DEPTH) throw this.error('stack overflow');
    allocate(args.length * SLOT_BYTES);
    const code = prototype.code ?? prototype.link();
    if (!prototype.isPlain || this.fuel < 0) {
      const routine = prototype.isPlain
        ? deferred(code as PlainCode, this, upvalues, args)
        : (code as GeneratorCode)(this, upvalues, args);
      this.frame = new Frame(routine, prototype, frame, want);
      return PENDING;
    }
    // This frame is never resumed. It only says where an error happened.
    this.frame = new Frame(undefined as never, prototype, frame, want);
    try {
      const results = (code as PlainCode)(this, upvalues, ...args);
      this.frame = frame;
      return narrow(results, want);
    } catch (thrown) {
      const error = this.toLuaError(thrown, this.frame);
      this.frame = frame;
      throw error;
    }
  }

  private step(): LuaValue | typeof PAUSED {
    let { resumeValue } = this;
    this.resumeValue = undefined;
    while (this.frame !== this.bottom) {
      if (--this.fuel < 0) {
        this.fuel = FUEL;
        allocate(FUEL * STEP_BYTES);
        if (this.shouldPause()) {
          this.resumeValue = resumeValue;
          return PAUSED;
        }
      }
      const { frame } = this;
      resumeValue = this.settle(frame, frame.routine.next(resumeValue as Results));
    }
    return resumeValue as LuaValue;
  }

  private settle(frame: Frame, { done, value }: IteratorResult<Outcome, Results>): Outcome {
    if (!done) return value;
    this.frame = frame.caller;
    return narrow(value, frame.want);
  }

  /** Drops frames until a built-in function, such as `pcall`, catches the error. */
  private unwind(thrown: unknown): void {
    let error = this.toLuaError(thrown, this.frame.prototype ? this.frame : this.frame.caller);
    for (let { frame } = this; frame !== this.bottom; frame = frame.caller) {
      if (frame.prototype !== undefined) continue;
      this.frame = frame;
      try {
        this.resumeValue = this.settle(frame, frame.routine.throw(error));
        return;
      } catch (again) {
        error = this.toLuaError(again, frame.caller);
      }
    }
    this.reset();
    throw error;
  }

  /** `caller` is the frame that called the built-in function which threw. What no script may catch is thrown on. */
  private toLuaError(thrown: unknown, caller: Frame): LuaError {
    if (thrown instanceof LuaError) {
      thrown.location ??= caller.location;
      return thrown;
    }
    if (thrown instanceof BuiltinError)
      return new LuaError(caller.position + formatBuiltinError(thrown, caller), caller.location);
    // JavaScript's own limits: the length of a string, or the depth of recursion inside a built-in function.
    const { name, code, message } = thrown as SystemError;
    if (name !== 'RangeError' && code !== 'ERR_STRING_TOO_LONG') throw thrown;
    return new LuaError(message.includes('call stack') ? 'stack overflow' : 'not enough memory', caller.location);
  }
}

/** Out of fuel, even a plain function is left to the trampoline, which may then pause first. */
// biome-ignore lint/correctness/useYield: it is a generator only so that it can be started later
function* deferred(code: PlainCode, machine: Machine, upvalues: readonly unknown[], args: Values): Routine {
  return code(machine, upvalues, ...args);
}

function narrow(results: Results, want: number): Results {
  if (want === Want.all) return results;
  return want === Want.first ? firstOf(results) : isTruthy(firstOf(results)) === (want === Want.truth);
}

function formatBuiltinError({ message, argument }: BuiltinError, caller: Frame): string {
  if (argument === undefined) return message;
  const { kind, name = '?' } = caller.operandName(0) ?? {};
  if (kind === 'method' && argument === 0) return `calling '${name}' on bad self (${message})`;
  return `bad argument #${kind === 'method' ? argument : argument + 1} to '${name}' (${message})`;
}
