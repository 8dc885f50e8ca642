/** DEBUG, RESPLICA and the loading of modules are closed to clients, unless the configuration opens them at start-up. */

import { ReplyError } from '../util/reply-error.ts';
import type { Call } from './call.ts';
import { isOpenTo } from './locality.ts';

export function refuseProtected({ engine, client, command }: Call): ReplyError | undefined {
  const name = command.name.split('|')[0] as 'debug' | 'module' | 'resplica';
  const option = name === 'resplica' ? 'enable-test-controls' : (`enable-${name}-command` as const);
  if (isOpenTo(client, engine.settings[option])) return undefined;
  return new ReplyError(
    `ERR ${name.toUpperCase()} command not allowed. If the ${option} option is set to "local", you can run it from a ` +
      'local connection, otherwise you need to set this option in the configuration file, and then restart the server.',
  );
}
