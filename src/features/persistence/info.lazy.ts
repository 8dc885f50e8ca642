export { bufferInfo, persistenceInfo } from './info.ts';
