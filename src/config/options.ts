/** The table of options. */
export interface Option<T> {
  readonly initial: T;
  parse(text: string): T;
}

function integer(initial: number): Option<number> {
  return { initial, parse: Number };
}

function text(initial: string): Option<string> {
  return { initial, parse: String };
}

function yesNo(initial: boolean): Option<boolean> {
  return { initial, parse: (value) => value === 'yes' };
}

const MB = 1024 * 1024;

export const OPTIONS = {
  port: integer(6379),
  databases: integer(16),
  hz: integer(10),
  requirepass: text(''),
  loglevel: text('notice'),
  'proto-max-bulk-len': integer(512 * MB),
  'client-query-buffer-limit': integer(1024 * MB),
  'notify-keyspace-events': text(''),
  'hash-max-listpack-entries': integer(512),
  'hash-max-listpack-value': integer(64),
  'set-max-intset-entries': integer(512),
  'set-max-listpack-entries': integer(128),
  'set-max-listpack-value': integer(64),
  'zset-max-listpack-entries': integer(128),
  'zset-max-listpack-value': integer(64),
  'list-max-listpack-size': integer(-2),
  'hll-sparse-max-bytes': integer(3000),
  'stream-node-max-bytes': integer(4096),
  'stream-node-max-entries': integer(100),
  'stream-idmp-duration': integer(100),
  'stream-idmp-maxsize': integer(100),
  maxmemory: integer(0),
  'maxmemory-policy': text('noeviction'),
  'lfu-log-factor': integer(10),
  'lfu-decay-time': integer(1),
  'busy-reply-threshold': integer(5000),
  scripting: yesNo(true),
};
