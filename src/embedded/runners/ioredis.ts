/** The user's own ioredis, made to reach the test file's server whatever address the application gives it. */
import type * as IORedis from 'ioredis';
import type { ServerControls } from '../api.ts';
import { currentFile, findCurrentFile } from './current.ts';

/** The two options that ioredis-mock adds. */
interface Options extends IORedis.RedisOptions {
  readonly data?: Record<string, unknown>;
  readonly notifyKeyspaceEvents?: string;
}

type Argument = Options | string | number | undefined;

/** Gives what `ioredis` exports, with `Redis` and `Cluster` replaced. */
export function redirected(ioredis: typeof IORedis): typeof IORedis {
  // ioredis-mock expires keys by the test's Date, faked or not.
  findCurrentFile()?.followDate();

  class Redis extends (ioredis.Redis as new (...args: unknown[]) => IORedis.Redis) {
    constructor(...args: Argument[]) {
      const file = currentFile();
      const { data, notifyKeyspaceEvents, ...options }: Options = args.find((arg) => typeof arg === 'object') ?? {};
      // Of two values for an option, ioredis takes the first. A URL may still name the database.
      super({ ...options, ...addressOf(file.redis, args) }, ...args.filter((arg) => typeof arg === 'string'));
      file.followDate();
      file.adopt(this);
      if (data) addData(file.redis, data, this.options);
      if (notifyKeyspaceEvents) void file.redis.call('CONFIG', 'SET', 'notify-keyspace-events', notifyKeyspaceEvents);
    }

    static createClient(...args: Argument[]): Redis {
      return new Redis(...args);
    }

    override duplicate<Copy = Redis>(override?: Options): Copy {
      return new Redis({ ...this.options, ...override }) as Copy;
    }
  }

  /** As in ioredis-mock, a cluster is one server. */
  class Cluster extends Redis {
    constructor(_nodes: unknown, options?: IORedis.ClusterOptions) {
      super({ keyPrefix: options?.keyPrefix, lazyConnect: options?.lazyConnect, ...options?.redisOptions });
    }

    nodes(role = 'all'): Redis[] {
      return role === 'slave' ? [] : [this];
    }
  }

  // ioredis exports the class, with the other exports as its properties. They are copied for `import *` to find.
  const exported = { ...ioredis, Redis, Cluster, default: Redis };
  for (const [name, value] of Object.entries(exported)) {
    Object.defineProperty(Redis, name, { value, enumerable: true, writable: true, configurable: true });
  }
  return Object.defineProperty(Redis, '__esModule', { value: true }) as unknown as typeof IORedis;
}

/** A login that was meant for another server is dropped. Null, unlike undefined, overrides what a URL says. */
function addressOf({ host, port, url }: ServerControls, args: readonly Argument[]): object {
  const address = { host, port, path: null, tls: null, family: 0, sentinels: null, Connector: null };
  if (args.some((arg) => portOf(arg) === port)) return address;
  const { username, password } = new URL(url);
  return { ...address, username: username || null, password: decodeURIComponent(password) || null };
}

function portOf(argument: Argument): number {
  if (typeof argument === 'string') return Number(/(?:^|:)(\d+)(?:[/?]|$)/.exec(argument)?.[1]);
  return Number(typeof argument === 'object' ? argument?.port : argument);
}

function addData(redis: ServerControls, data: Record<string, unknown>, { db = 0, keyPrefix = '' }: Options): void {
  const old = redis.getData({ db });
  const all = old instanceof Map ? old : new Map(Object.entries(old));
  for (const [key, value] of Object.entries(data)) all.set(keyPrefix + key, withPlainScores(value));
  redis.setData(all, { db });
}

/** In ioredis-mock's sorted sets, a member's value is `{ score, value }`. */
function withPlainScores(value: unknown): unknown {
  return value instanceof Map ? new Map([...value].map(([member, entry]) => [member, entry?.score ?? entry])) : value;
}
