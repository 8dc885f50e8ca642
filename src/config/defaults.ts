/**
 * All that a server takes from the table of options until it is given one. The library's build works these values
 * out, so such a server never loads the table. They must stay plain data.
 */
import { OPTION_NAMES, OPTIONS, type OptionName, type Settings } from './options.ts';
import { TLS } from './sections/network.ts';

export { LOG_LEVELS } from './sections/general.ts';

export const DEFAULTS = Object.fromEntries(OPTION_NAMES.map((name) => [name, OPTIONS[name].kind.initial])) as Settings;
export const TLS_OPTIONS = Object.keys(TLS) as readonly OptionName[];
