import { type Family, family } from '../../engine/command.ts';
import * as info from './info.ts';

export { sections } from './info-sections.ts';
export { SlowLog } from './slow-log.ts';

export const infoFamilies: readonly Family[] = [family('server', info)];
