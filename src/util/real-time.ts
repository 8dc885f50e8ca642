/**
 * Time and timers that a test runner cannot fake, so that a server keeps serving while the test's own timers stand
 * still. Each is taken once, as the package loads, which is enough against faking that comes later. If a fake is
 * already in place, as after a set-up file, a slower source that no runner replaces stands in for it.
 */
import { performance } from 'node:perf_hooks';
import timers from 'node:timers';
import { promisify } from 'node:util';
import { SPARE_TIMERS, spareWallClock, type Timers } from './spare-time.ts';

export const wallClock: () => number = String(Date.now).includes('[native code]') ? Date.now : spareWallClock();

/** Milliseconds of real time, for measuring work. Unlike a `Clock`, it never jumps or stands still. */
export const stopwatch: () => number = Object.hasOwn(performance, 'now')
  ? () => process.uptime() * 1000
  : performance.now.bind(performance);

/** Node's own have a getter for their promise form, which no fake copies. */
function isNodesOwn(timer: unknown): boolean {
  return Object.getOwnPropertyDescriptor(timer, promisify.custom)?.get !== undefined;
}

export const { setTimeout, clearTimeout, setImmediate }: Timers = [timers.setTimeout, timers.setImmediate].every(
  isNodesOwn,
)
  ? timers
  : SPARE_TIMERS;
