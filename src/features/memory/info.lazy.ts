export { MemoryReport } from './report.ts';
