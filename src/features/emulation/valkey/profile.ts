/** Valkey 9.1. It parted from Redis at 7.2, and has since gained some of the same things and some of its own. */
import { family } from '../../../engine/command.ts';
import { VALKEY_CONSTANTS } from '../../../engine/ports/lua.ts';
import { oneLine } from '../../../protocol/reply.ts';
import { VALKEY_VERSION } from '../../../util/version.ts';
import { withFields, withItems, withText } from '../frames.ts';
import { replying } from '../patches.ts';
import type { Profile } from '../profiles.ts';
import { releasesAfter } from '../releases.ts';
import { capa, delifeq, show } from './commands.ts';
import { withKeyCondition, withNoScores, withOptionalEnd, withOwnDirectives } from './options.ts';
import { withPolygons } from './polygons.ts';

const IDENTITY = { server: 'valkey', version: VALKEY_VERSION };

export const VALKEY_9: Profile = {
  version: '7.2.4',
  lacks: [
    ...releasesAfter('7.4'),
    { directives: 'dynamic-hz', info: 'atomicvar_api expired_subkeys', lineFields: 'subexpiry' },
  ],
  shares: `
    cluster|slot-stats cluster|syncslots hgetdel hgetex hsetex msetex set:IFEQ cluster-slot-stats-enabled
    tls-auth-clients-user acl_access_denied_tls_cert tot-cmds tot-net-in tot-net-out
    io_threaded_total_prefetch_batches io_threaded_total_prefetch_entries`,
  modules: 'none',
  listings: [{ name: 'lua', version: 1, options: ['handle-repl-async-load', 'handle-atomic-slot-migration'] }],
  families: [family('string', { delifeq }), family('connection', { capa }), family('scripting', { show })],
  extensions: {
    bitcount: withOptionalEnd,
    'geosearch geosearchstore': withPolygons,
    hsetex: withKeyCondition,
    zscan: withNoScores,
  },
  lua: { aliases: ['server'], constants: VALKEY_CONSTANTS, unknownCommand: 'ERR Unknown command called from script' },
  patches: {
    // Redis refuses these inside a transaction too, but goes on with it.
    'multi watch': (spec) => ({ ...spec, flags: [...spec.flags, 'no_multi'] }),
    'config|get': withOwnDirectives,
    info: replying((frame, { engine }) =>
      withText(frame, (text) => asValkeyInfo(text, engine.settings['availability-zone'])),
    ),
    hello: replying((map, { engine }) => {
      const named = withFields(map, (name, value) => ({ ...value, text: IDENTITY[name as 'server'] ?? value.text }));
      const zone = engine.settings['availability-zone'];
      const more = zone === '' ? [] : ['availability_zone', zone].map((text) => ({ type: '$', text }));
      return withItems(named, (items) => [...items, ...more]);
    }),
  },
};

function asValkeyInfo(info: string, zone: string): string {
  const identity = `server_name:valkey\r\nvalkey_version:${VALKEY_VERSION}\r\nvalkey_release_stage:ga\r\n`;
  return info
    .replace(/^redis_version:.*\r\n/m, (line) => line + identity)
    .replace(/^redis_mode:/m, 'server_mode:')
    .replace(/^io_threads_active:.*\r\n/m, (line) => `${line}availability_zone:${oneLine(zone)}\r\n`);
}
