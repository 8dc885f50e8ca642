/** A typed, synchronous event. Features listen only while they are in use, so an idle one costs nothing. */
export class Signal<A = void, B = void, C = void> {
  /** Copy-on-write, so a listener may unsubscribe while the signal is being emitted. */
  private listeners: ReadonlyArray<(a: A, b: B, c: C) => void> = [];
  hasListeners = false;

  on(listener: (a: A, b: B, c: C) => void): void {
    if (!this.listeners.includes(listener)) this.listeners = [...this.listeners, listener];
    this.hasListeners = true;
  }

  off(listener: (a: A, b: B, c: C) => void): void {
    this.listeners = this.listeners.filter((other) => other !== listener);
    this.hasListeners = this.listeners.length > 0;
  }

  emit(a: A, b: B, c: C): void {
    if (this.hasListeners) this.callListeners(a, b, c);
  }

  /** Separate from `emit`, so that V8 inlines only the `hasListeners` check into each caller. */
  private callListeners(a: A, b: B, c: C): void {
    const listeners = this.listeners;
    for (let i = 0; i < listeners.length; i++) listeners[i](a, b, c);
  }
}
