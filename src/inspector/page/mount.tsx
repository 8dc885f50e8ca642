import { render } from 'preact';
import type { PageOptions } from './options.ts';

/** Draws the page into an element, and adds its styles to the document. */
export function mount(root: HTMLElement, _options: PageOptions): void {
  render(<h1>resplica</h1>, root);
}
