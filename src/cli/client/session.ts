/**
 * A session with a server, which outlasts its connections: the next command after a loss connects again, logs
 * in and selects the database. It follows enough of the connection's state to know when a command has been answered
 * in full, and what the prompt should say.
 */

import { type Answer, isError, itemsOf, textOf } from '../../protocol/answers.ts';
import { toByteString, toText } from '../../util/bytes/slice.ts';
import { Link, nameOf } from './link.ts';
import type { ClientOptions, Endpoint } from './options.ts';

const MAX_REDIRECTIONS = 16;
const SUBSCRIBING = /^([ps]?)(un)?subscribe$/;
const MESSAGE = /^[ps]?message$/;
const REDIRECTION = /^(MOVED|ASK) (\d+) (.*):(\d+)$/;

export class Session {
  private endpoint: Endpoint;
  private login: readonly string[];
  private db: number;
  private protocol: string;
  private link: Link | undefined = undefined;
  private opening: Promise<Link> | undefined = undefined;
  private interruption = new AbortController();
  /** Takes the answers to the command under way. */
  private awaiting: ((answer: Answer) => void) | undefined = undefined;
  private failAwaiting: (error: Error) => void = () => undefined;
  /** Each is the channel's name, after `p ` for a pattern, `s ` for a shard channel, or else a space. */
  private readonly subscriptions = new Set<string>();
  private isMonitoring = false;
  /** The commands that MULTI has queued. */
  private transaction: (readonly string[])[] | undefined = undefined;

  /** `show` prints what comes besides the last answer to a command. */
  constructor(
    private readonly options: ClientOptions,
    private readonly show: (answer: Answer) => void,
  ) {
    const { endpoint, user, password, db } = options;
    this.endpoint = endpoint;
    this.login = password === undefined ? [] : [...(user === undefined ? [] : [user]), password].map(toByteString);
    this.db = db;
    this.protocol = options.protocol;
  }

  get isSubscribed(): boolean {
    return this.subscriptions.size > 0;
  }

  get prompt(): string {
    if (this.link === undefined) return 'not connected> ';
    const db = this.db === 0 ? '' : `[${this.db}]`;
    return `${nameOf(this.endpoint)}${db}${this.transaction ? '(TX)' : ''}${this.isSubscribed ? '(subscribed mode)' : ''}> `;
  }

  /** If the command to come is AUTH, it gives the login, so that a wrong or missing password can be corrected. */
  connect([name, ...args]: readonly string[] = []): Promise<Link> {
    if (this.link === undefined && /^auth$/i.test(name)) this.login = args;
    this.opening ??= this.open().catch((error) => {
      this.opening = undefined;
      throw error;
    });
    return this.opening;
  }

  private async open(): Promise<Link> {
    const link = await Link.open(this.endpoint, this.interruption.signal);
    this.link = link;
    link.onAnswer = (answer) => this.receive(answer);
    void link.closed.then((cause) => {
      if (this.link === link) this.disconnect(`Error: ${cause}`);
    });
    if (this.login.length > 0) await this.prepare(link, ['AUTH', ...this.login], 'AUTH');
    if (this.protocol !== '2') await this.prepare(link, ['HELLO', this.protocol], `HELLO ${this.protocol}`);
    if (this.db !== 0) await this.prepare(link, ['SELECT', String(this.db)], `SELECT ${this.db}`);
    return link;
  }

  /** Gives the command's last answer, for the caller to show. It rejects if the connection is lost first. */
  async run(command: readonly string[]): Promise<Answer> {
    let answer = await this.ask(await this.connect(), command);
    for (let hops = 0; this.options.followsRedirections && !this.transaction && hops < MAX_REDIRECTIONS; hops++) {
      const [, kind, slot, host, port] = (isError(answer) && REDIRECTION.exec(textOf(answer))) || [];
      if (kind === undefined) break;
      this.disconnect();
      this.endpoint = { ...this.endpoint, host: host || this.endpoint.host, port: Number(port), path: undefined };
      const text = `-> Redirected to slot [${slot}] located at ${nameOf(this.endpoint)}`;
      if (this.options.command.length === 0) this.show({ type: 'status', text });
      const link = await this.connect();
      if (kind === 'ASK') await this.ask(link, ['ASKING']);
      answer = await this.ask(link, command);
    }
    this.follow(command, answer);
    return answer;
  }

  /** Lasts while the server has more to send: it rejects when a MONITOR, or if asked a subscription, is cut off. */
  async listen(toSubscriptions: boolean): Promise<void> {
    if (!this.isMonitoring && !(toSubscriptions && this.isSubscribed)) return;
    await new Promise((_, reject) => {
      this.failAwaiting = reject;
    });
  }

  /** Whatever is waiting for the server rejects with the reason. */
  disconnect(reason = ''): void {
    this.link?.close();
    this.interruption.abort();
    this.interruption = new AbortController();
    this.link = this.opening = this.awaiting = this.transaction = undefined;
    this.subscriptions.clear();
    this.isMonitoring = false;
    this.failAwaiting(new Error(reason));
  }

  /** Going on after a refusal would run commands as the wrong user, or in the wrong database. */
  private async prepare(link: Link, command: readonly string[], what: string): Promise<void> {
    const answer = await this.ask(link, command);
    if (!isError(answer)) return;
    this.disconnect();
    throw new Error(`${what} failed: ${toText(textOf(answer))}`);
  }

  private ask(link: Link, command: readonly string[]): Promise<Answer> {
    let remaining = this.confirmationsFor(command);
    link.send(command);
    return new Promise((resolve, reject) => {
      const hadConfirmations = remaining > 0;
      this.failAwaiting = reject;
      this.awaiting = (answer) => {
        const items = itemsOf(answer);
        if (hadConfirmations && items) this.noteSubscription(items);
        if (items && --remaining > 0) return this.show(answer);
        this.awaiting = undefined;
        resolve(answer);
      };
    });
  }

  private receive(answer: Answer): void {
    const event = textOf(itemsOf(answer)?.[0]);
    // A script that reads the replies expects one for each command.
    if (answer?.type === 'push' && event === 'invalidate' && this.options.style !== 'labelled') return;
    const isMessage =
      answer?.type === 'push'
        ? !SUBSCRIBING.test(event)
        : this.protocol === '2' && this.isSubscribed && MESSAGE.test(event);
    if (this.awaiting !== undefined && !isMessage) this.awaiting(answer);
    // Behind the answer to a command, which may have arrived in the same read and is still on its way to the caller.
    else setImmediate(() => this.show(answer));
  }

  /** The SUBSCRIBE family answers once for each channel. */
  private confirmationsFor([name, ...channels]: readonly string[]): number {
    const [, kind] = SUBSCRIBING.exec(name.toLowerCase()) ?? [];
    if (kind === undefined) return 0;
    return channels.length || [...this.subscriptions].filter((each) => each.startsWith(`${kind} `)).length || 1;
  }

  private noteSubscription([event, channel]: readonly Answer[]): void {
    const [, kind, leaves] = SUBSCRIBING.exec(textOf(event)) ?? [];
    this.subscriptions[leaves ? 'delete' : 'add'](`${kind} ${textOf(channel)}`);
  }

  private follow(command: readonly string[], answer: Answer): void {
    const [name, ...args] = [command[0].toLowerCase(), ...command.slice(1)];
    const { transaction } = this;
    if (name === 'exec' || name === 'discard') {
      this.transaction = undefined;
      const answers = itemsOf(answer);
      if (answers) for (const [i, queued] of transaction?.entries() ?? []) this.follow(queued, answers[i]);
    } else if (isError(answer)) {
      return;
    } else if (transaction !== undefined && textOf(answer) === 'QUEUED') {
      transaction.push(command);
    } else if (name === 'multi') {
      this.transaction = [];
    } else if (name === 'select') {
      this.db = Number(args[0]);
    } else if (name === 'auth') {
      this.login = args;
    } else if (name === 'hello') {
      this.protocol = args[0] ?? this.protocol;
    } else if (name === 'monitor') {
      this.isMonitoring = true;
    } else if (name === 'reset') {
      this.subscriptions.clear();
      this.transaction = undefined;
      this.login = [];
      this.db = 0;
      this.protocol = '2';
    }
  }
}
