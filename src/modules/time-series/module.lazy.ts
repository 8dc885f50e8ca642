import { family } from '../../engine/command.ts';
import * as defining from './commands/defining.ts';
import * as filtering from './commands/filtering.ts';
import * as reading from './commands/reading.ts';
import * as writing from './commands/writing.ts';

export { TimeSeries } from './time-series.ts';

export const families = [family('timeseries', defining, writing, reading, filtering)];
