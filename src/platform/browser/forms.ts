/**
 * The browser's form of `platform`. The build puts each file of this folder in the place of its namesake in the folder
 * above, so the rest of the source never knows. Nothing imports this file: it fails to compile if a form lacks a name
 * of Node's form, or gives it another type.
 */

type Replacing<NodeForm, BrowserForm extends NodeForm> = BrowserForm;

export type Forms = [
  Replacing<typeof import('../builtins.ts'), typeof import('./builtins.ts')>,
  Replacing<typeof import('../compile.ts'), typeof import('./compile.ts')>,
  Replacing<typeof import('../crypto.ts'), typeof import('./crypto.ts')>,
  Replacing<typeof import('../fs.ts'), typeof import('./fs.ts')>,
  Replacing<typeof import('../fs-promises.ts'), typeof import('./fs-promises.ts')>,
  Replacing<typeof import('../heap.ts'), typeof import('./heap.ts')>,
  Replacing<typeof import('../host.ts'), typeof import('./host.ts')>,
  Replacing<typeof import('../inspect.ts'), typeof import('./inspect.ts')>,
  Replacing<typeof import('../path.ts'), typeof import('./path.ts')>,
  Replacing<typeof import('../real-time.ts'), typeof import('./real-time.ts')>,
  Replacing<typeof import('../sockets.ts'), typeof import('./sockets.ts')>,
];
