/** Apart from fs.ts, which every server loads: Node takes milliseconds to load these. */
export { promises as fsPromises } from 'node:fs';
