/** The playground: the inspector's page, with a server in a web worker and lessons at its side. */
import { mount } from '../page/mount.tsx';
import { LessonPanel } from './lesson-panel.tsx';
import { workerTransport } from './worker-transport.ts';

/** The bundle of worker.ts, which the build puts in. */
declare const WORKER_SOURCE: string;

mount(document.getElementById('root') as HTMLElement, {
  transport: workerTransport(WORKER_SOURCE),
  remedy: 'Reload the page to start a new server.',
  panel: (actions) => <LessonPanel actions={actions} />,
});
