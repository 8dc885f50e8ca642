import { render } from 'preact';
import { App } from './app.tsx';
import { connect } from './client.ts';
import type { PageOptions } from './options.ts';
import base from './styles/base.css';
import inside from './styles/inside.css';
import keys from './styles/keys.css';
import views from './styles/views.css';

/** Draws the page into an element, and adds its styles to the document. */
export function mount(root: HTMLElement, { transport, ...options }: PageOptions): void {
  const ask = connect(transport);
  document.head.prepend(Object.assign(document.createElement('style'), { textContent: base + keys + inside + views }));
  addEventListener('pagehide', () => void ask('leave', {}).catch(() => null));
  render(<App ask={ask} {...options} />, root);
}
