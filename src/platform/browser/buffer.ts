/** The build imports this wherever the source names the global `Buffer`. The page's own globals stay as they are. */
export { Buffer } from 'buffer/index.js';
