import type { Session } from './session.ts';

/** The session that is running, or else the one whose results can still be read. */
export class LatestSession {
  session: Session | undefined = undefined;

  replace(session: Session | undefined): void {
    this.session?.dispose();
    this.session = session;
  }
}
