export { persistenceInfo } from './info.ts';
