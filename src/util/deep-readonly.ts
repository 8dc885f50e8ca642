type TypedArray = ArrayBufferView & ArrayLike<number | bigint> & Iterable<number | bigint>;

/** A typed array or a Buffer that can only be indexed and iterated. */
export type ReadonlyNumbers<N = number> = ArrayLike<N> & Iterable<N>;

/**
 * Data that cannot be edited at any depth, such as a tree of arrays, maps and objects. Methods are left out, since
 * their types do not say whether they edit: a class whose methods readers need declares an interface of them.
 */
export type DeepReadonly<T> = T extends string | number | bigint | boolean | symbol | null | undefined
  ? T
  : T extends TypedArray
    ? ReadonlyNumbers<T[number]>
    : T extends ReadonlyMap<infer K, infer V>
      ? ReadonlyMap<K, DeepReadonly<V>>
      : T extends ReadonlySet<infer E>
        ? ReadonlySet<DeepReadonly<E>>
        : T extends readonly (infer E)[]
          ? readonly DeepReadonly<E>[]
          : {
              readonly [K in keyof T as T[K] extends (...parameters: never) => unknown ? never : K]: DeepReadonly<T[K]>;
            };
