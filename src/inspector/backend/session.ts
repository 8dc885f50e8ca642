/** What the backend keeps for one open page: its login, its console's connection, and its share of the traffic. */
import type { Engine } from '../../engine/engine.ts';
import { needsConnection } from '../../engine/single-reply.ts';
import { hashOf } from '../../features/acl/user.ts';
import { Users } from '../../features/acl/users.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { splitWords } from '../../util/bytes/split-words.ts';
import { ReplyError } from '../../util/reply-error.ts';
import type { Api, CommandHelp, Outcome, Params, Result, Status, Traffic, Tree } from '../api.ts';
import { Connection } from './connection.ts';
import { insideOf } from './inside.ts';
import { TreeScan } from './key-tree.ts';
import { reportOf } from './report.ts';
import { Recorder } from './traffic.ts';
import { valuePage } from './values.ts';
import { Viewer } from './viewer.ts';

export type Methods = {
  [Method in Exclude<keyof Api, 'leave'>]: (params: Params<Method>) => Result<Method> | Promise<Result<Method>>;
};

export class Session implements Methods {
  private login: { readonly name: string; readonly hash: string } | undefined = undefined;
  private console: Connection | undefined = undefined;
  private recorder: Recorder | undefined = undefined;
  private scan: TreeScan | undefined = undefined;

  constructor(private readonly findEngine: () => Engine) {}

  poll(): Status {
    const viewer = this.findViewer();
    if (viewer === undefined) {
      this.close();
      return { needsLogin: true };
    }
    const traffic = this.takeTraffic(viewer);
    return { ...reportOf(viewer), ...(traffic && { traffic }), messages: this.console?.takeMessages() ?? [] };
  }

  logIn({ user, password }: Params<'logIn'>): null {
    const engine = this.findEngine();
    const client = engine.internalClient('network');
    engine.service(Users).authenticate(client, Slice.from(user || 'default'), Slice.from(password));
    this.close();
    this.login = { name: client.user, hash: hashOf(Slice.from(password)) };
    return null;
  }

  tree({ isFresh, ...query }: Params<'tree'>): Promise<Tree> {
    if (isFresh || this.scan === undefined || JSON.stringify(this.scan.query) !== JSON.stringify(query))
      this.scan = new TreeScan(query);
    return this.scan.advance(this.viewer);
  }

  value(query: Params<'value'>): Result<'value'> {
    return valuePage(this.viewer, query);
  }

  inside({ db, key }: Params<'inside'>): Result<'inside'> {
    return insideOf(this.viewer, db, key);
  }

  run({ db, line }: Params<'run'>): Promise<Outcome> {
    const { viewer } = this;
    const words = splitWords(line);
    if (words === undefined || words.length === 0) throw new Error('Invalid argument(s): check the quotes.');
    const name = viewer.engine.commands.find(words.map(Slice.from))?.name ?? '';
    if (needsConnection(name) && !name.endsWith('subscribe')) {
      const hint = name === 'monitor' ? 'Traffic shows the commands' : 'use resplica cli';
      throw new Error(`${name.replace('|', ' ').toUpperCase()} is not for this console: ${hint}.`);
    }
    if (!this.console?.isOpen) this.console = new Connection(viewer);
    const { client } = this.console;
    if (client.db.id !== db && client.transaction === undefined) client.db = viewer.database(db);
    return this.console.send(words);
  }

  hangUp(): null {
    this.console?.hangUp();
    return null;
  }

  async edit({ db, commands }: Params<'edit'>): Promise<Outcome> {
    const { viewer } = this;
    const database = viewer.database(db);
    const connection = new Connection(viewer);
    connection.client.db = database;
    try {
      if (commands.length === 1) return await connection.send(commands[0]);
      for (const words of [['MULTI'], ...commands]) {
        const outcome = await connection.send(words);
        if (outcome.isError) return outcome;
      }
      return await connection.send(['EXEC']);
    } finally {
      connection.hangUp();
    }
  }

  commands(): CommandHelp[] {
    return this.viewer.engine.commands.all.map(({ name, spec: { syntax, summary } }) => ({
      name: name.replace('|', ' ').toUpperCase(),
      syntax,
      summary,
    }));
  }

  close(): void {
    this.hangUp();
    this.recorder?.stop();
    this.console = this.recorder = this.scan = undefined;
  }

  private get viewer(): Viewer {
    const viewer = this.findViewer();
    if (viewer === undefined) throw new ReplyError('NOAUTH Authentication required.');
    return viewer;
  }

  /** The login is checked at each request, since its user may have been changed or deleted meanwhile. */
  private findViewer(): Viewer | undefined {
    const engine = this.findEngine();
    const users = engine.service(Users);
    if (this.login !== undefined) {
      const user = users.named(this.login.name);
      if (user?.isEnabled && user.accepts(this.login.hash)) return new Viewer(engine, user);
      this.login = undefined;
      this.close();
    }
    return users.isDefaultOpen ? new Viewer(engine, users.default) : undefined;
  }

  private takeTraffic(viewer: Viewer): Traffic | undefined {
    const { engine, user } = viewer;
    const mayWatch = viewer.may('MONITOR');
    const showsReplies = user.root.allowsEverything;
    if (!mayWatch || this.recorder?.engine !== engine || this.recorder.showsReplies !== showsReplies) {
      this.recorder?.stop();
      this.recorder = mayWatch ? new Recorder(engine, showsReplies) : undefined;
    }
    return this.recorder?.take();
  }
}
