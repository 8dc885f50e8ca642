/** Never run. Each marked line declares a type that lacks one part, and must not compile. */
import type { Module } from '../../../src/engine/module.ts';
import { ModuleValue } from '../../../src/rdb/module-value.ts';
import { Stack } from '../../support/toy-module.ts';

type Without<Part extends keyof typeof Stack> = Omit<typeof Stack, Part> & (new () => Stack);

export const whole = (type: Without<never>): Module => ({ types: { whole: () => type, real: () => Stack } });
// @ts-expect-error
export const nameless = (type: Without<'typeName'>): Module => ({ types: { toy: () => type } });
// @ts-expect-error
export const unsaved = (type: Without<'rdb'>): Module => ({ types: { toy: () => type } });
// @ts-expect-error
export const undescribed = (type: Without<'fromPlain'>): Module => ({ types: { toy: () => type } });

/** A member that is abstract is one that `super` cannot supply, so a subclass has to. */
export abstract class Stub extends ModuleValue {
  borrow(): object {
    return {
      // @ts-expect-error
      memoryUsage: super.memoryUsage,
      // @ts-expect-error
      clone: super.clone(),
      // @ts-expect-error
      digest: super.digest(null as never),
      // @ts-expect-error
      toPlain: super.toPlain(),
    };
  }
}

// @ts-expect-error
export class Viewless extends ModuleValue {
  declare memoryUsage: Stack['memoryUsage'];
  clone = Stack.prototype.clone;
  digest = Stack.prototype.digest;
  toPlain = Stack.prototype.toPlain;
}
