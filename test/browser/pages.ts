import { once } from 'node:events';
import { createServer } from 'node:http';
import { beforeAll } from 'vitest';
import { buildBrowserModule } from '../../.tools/browser.mjs';

/** A static host for the tests of one file. `build` gives the text of each file by its name. */
export function useStaticHost(build) {
  const host = { url: '' };
  beforeAll(async () => {
    const files = await build();
    const server = createServer(({ url }, response) => {
      const name = url.slice(1);
      response.writeHead(name in files ? 200 : 404, {
        'content-type': name.endsWith('.mjs') ? 'text/javascript' : 'text/html',
      });
      response.end(files[name]);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    host.url = `http://127.0.0.1:${server.address().port}`;
    return () => void server.close().closeAllConnections();
  });
  return host;
}

/** Gives what opens a page whose global `resplica` is the entry point's module, built as `resplica/browser` is. */
export function useModulePage(chromium, entry?) {
  const host = useStaticHost(async () => ({
    'module.mjs': await buildBrowserModule(entry),
    'index.html': `<script type="module">import * as all from './module.mjs'; globalThis.resplica = all;</script>`,
  }));
  return () => chromium.open(`${host.url}/index.html`);
}
