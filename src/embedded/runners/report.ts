/** What is printed with a failed test: its last commands with their replies, and the keys that it left. */
import { inspect } from 'node:util';
import type { ReplyEvent } from '../../features/controls/events.ts';
import type { ServerControls } from '../api.ts';

const MOST_COMMANDS = 10;
const MOST_KEYS = 10;
/** Of a larger database, only the size is printed. */
const MOST_KEYS_TO_READ = 10_000;
const WIDTH = 70;
/** Clients send these by themselves, so they are of interest only when they fail. */
const HANDSHAKE = ['HELLO', 'AUTH', 'CLIENT', 'INFO'];
/** Their arguments or replies may hold a password, and a report may end up in a public log. */
const SECRETIVE = ['HELLO', 'AUTH', 'ACL', 'CONFIG', 'MIGRATE'];

export class FailureReport {
  private latest: ReplyEvent[] = [];
  private count = 0;

  constructor(private readonly redis: ServerControls) {
    redis.on('reply', (event) => this.note(event));
  }

  clear(): void {
    this.latest = [];
    this.count = 0;
  }

  /** Undefined if there were no commands and there are no keys, as for a test that has nothing to do with Redis. */
  async text(): Promise<string | undefined> {
    const { latest, count } = this;
    const heading = `Redis commands${count > latest.length ? `, the last ${latest.length} of ${count}` : ''}:`;
    const commands = count === 0 ? [] : [heading, ...latest.map(commandLine)];
    const keys = await this.keyLines().catch((error) => [`Redis keys cannot be read: ${error.message}`]);
    if (commands.length + keys.length === 0) return undefined;
    return [...commands, ...(keys.length > 0 ? keys : ['Redis has no keys.'])].join('\n');
  }

  private note(event: ReplyEvent): void {
    // Redis too refuses CLIENT MAINT_NOTIFICATIONS, which clients try as they connect.
    const isAsUsual = event.error === undefined || event.args[0] === 'MAINT_NOTIFICATIONS';
    if (HANDSHAKE.includes(event.name) && isAsUsual && event.fault === undefined) return;
    this.count++;
    if (this.latest.push(event) > MOST_COMMANDS) this.latest.shift();
  }

  private async keyLines(): Promise<string[]> {
    const keyspace: string = await this.redis.call('INFO', 'keyspace');
    return [...keyspace.matchAll(/^db(\d+):keys=(\d+)/gm)].flatMap(([, db, size]) => {
      if (Number(size) > MOST_KEYS_TO_READ) return `Redis has ${size} keys in database ${db}.`;
      const data = this.redis.getData({ db: Number(db) });
      const entries = data instanceof Map ? [...data] : Object.entries(data);
      const part = entries.length > MOST_KEYS ? `, the first ${MOST_KEYS} of ${entries.length}` : '';
      const lines = entries.slice(0, MOST_KEYS).map(([key, value]) => `  ${cut(word(key))}: ${brief(value)}`);
      return [`Redis keys in database ${db}${part}:`, ...lines];
    });
  }
}

function commandLine({ name, args, db, origin, reply, error, fault }: ReplyEvent): string {
  const isSecret = SECRETIVE.includes(name);
  const request = isSecret ? `${name} (redacted)` : cut([name, ...args.slice(0, WIDTH)].map(word).join(' '));
  const answer = reply === undefined ? 'no reply' : isSecret ? '(redacted)' : brief(reply);
  const failure = error && `error ${brief(isSecret ? error.split(' ', 1)[0] : error)}`;
  const notes = [db > 0 && `database ${db}`, origin === 'script' && 'in a script', fault && `fault: ${fault}`];
  const note = notes.filter(Boolean).join(', ');
  return `  ${request} -> ${failure ?? answer}${note && ` (${note})`}`;
}

/** Anything but plain ASCII is quoted, so that it cannot break a line or steer the terminal. */
function word(text: string | Buffer): string {
  return typeof text === 'string' && /^[!-~]+$/.test(text) ? text : brief(text);
}

function brief(value: unknown): string {
  return cut(inspect(value, { compact: true, breakLength: Infinity, maxStringLength: WIDTH, maxArrayLength: WIDTH }));
}

function cut(text: string): string {
  return text.length > WIDTH ? `${text.slice(0, WIDTH)}...` : text;
}
