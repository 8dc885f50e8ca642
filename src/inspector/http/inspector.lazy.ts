export { Inspector } from './inspector.ts';
