import { RawClient } from '../support/raw-client.ts';
import { encodeRequest } from '../support/resp.ts';

const END = 'end of the sequence';
const UNBLOCK_EVERY_MS = 3;
const GIVE_UP_MS = 30_000;
const DATABASES = [0, 1, 2, 3, 5, 10, 15];

const CONTENTS = {
  string: (key) => ['GET', key],
  list: (key) => ['LRANGE', key, 0, -1],
  set: (key) => ['SMEMBERS', key],
  hash: (key) => ['HGETALL', key],
  zset: (key) => ['ZRANGE', key, 0, -1, 'WITHSCORES'],
  array: (key) => ['ARSCAN', key, 0, '18446744073709551614'],
  stream: (key) => ['XRANGE', key, '-', '+'],
  vectorset: (key) => ['VRANGE', key, '-', '+'],
};

/** One of the two servers under comparison, with a connection to run commands, one to steer and one to listen. */
export class Subject {
  static async connect(port) {
    const subject = new Subject();
    subject.port = port;
    subject.control = await RawClient.connect(port);
    subject.listener = await RawClient.connect(port);
    await subject.listener.call('PSUBSCRIBE', '__keyspace@*', '__subkeyspace@*');
    await subject.listener.read();
    return subject;
  }

  /** `{ replies, events, data }`. The data is a list of `{ words, frame }`, from commands that read every key. */
  async run({ commands, protocol, config, setup }) {
    const restore = await this.configure(config);
    await this.prepare(setup);
    await this.events();
    const replies = await this.replies(commands, protocol);
    const events = await this.events();
    const data = await this.data();
    await this.configure(restore);
    return { replies, events, data };
  }

  async prepare(setup) {
    await Promise.all([['FLUSHALL'], ['SELECT', 0], ...setup].map((words) => this.control.call(...words)));
  }

  /** Sets the directives, and returns what they were. */
  async configure(directives) {
    const before = {};
    for (const [name, value] of Object.entries(directives)) {
      before[name] = (await this.ask('CONFIG', 'GET', name)).items[1].text;
      const reply = await this.control.call('CONFIG', 'SET', name, value);
      if (reply !== '+OK\r\n') throw new Error(`CONFIG SET ${name}: ${reply}`);
    }
    return before;
  }

  async replies(commands, protocol) {
    const client = await RawClient.connect(this.port);
    const id = (await client.call('CLIENT', 'ID')).slice(1, -2);
    await client.call('HELLO', protocol);
    client.write([...commands, ['RESET'], ['ECHO', END]].map(encodeRequest).join(''));
    let unblocking;
    const unblocker = setInterval(() => {
      // Once unblocked, Valkey 9.1 leaves the rest of a long pipeline unread until more comes. An empty line has no reply.
      client.write('\r\n');
      unblocking ??= this.control
        .call('CLIENT', 'UNBLOCK', id)
        .catch(() => undefined)
        .then(() => {
          unblocking = undefined;
        });
    }, UNBLOCK_EVERY_MS);
    const watchdog = setTimeout(() => client.close(), GIVE_UP_MS);
    const frames = [];
    const closed = { type: '-', text: 'the connection closed or hung', raw: '' };
    do frames.push(await client.frame().catch(() => closed));
    while (frames.at(-1).text !== END && frames.at(-1) !== closed);
    clearInterval(unblocker);
    clearTimeout(watchdog);
    client.socket.resetAndDestroy();
    await unblocking;
    return frames;
  }

  /** The notifications since the last call. */
  async events() {
    this.listener.send('PING');
    const events = [];
    for (
      let { items } = await this.listener.frame();
      items[0].text !== 'pong';
      { items } = await this.listener.frame()
    ) {
      events.push(`${items[2].text} ${items[3].text}`);
    }
    return events;
  }

  async data() {
    const data = [];
    const record = async (...words) => {
      const frame = await this.ask(...words);
      data.push({ words, frame });
      return frame;
    };
    for (const db of DATABASES) {
      const [, { items }] = await Promise.all([record('SELECT', db), record('KEYS', '*')]);
      for (const key of items.map(({ text }) => text).sort()) {
        const [type] = await Promise.all([
          record('TYPE', key),
          record('OBJECT', 'ENCODING', key),
          record('PEXPIRETIME', key),
        ]);
        await record(...CONTENTS[type.text](key));
      }
    }
    return data;
  }

  ask(...words) {
    this.control.send(...words);
    return this.control.frame();
  }

  close() {
    this.control.close();
    this.listener.close();
  }
}
