export { TemporaryFolder } from './temporary-folder.ts';
