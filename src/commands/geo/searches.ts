/** The commands that find the members in an area. */
import { Args } from '../../engine/args.ts';
import { command, type KeyUse } from '../../engine/command.ts';
import { keyAfter, keyAt } from '../../engine/key-specs.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { search } from './search.ts';

export const geosearch = command({
  syntax:
    'GEOSEARCH key <FROMMEMBER member | FROMLONLAT longitude latitude> <BYRADIUS radius <M | KM | FT | MI> | BYBOX width height <M | KM | FT | MI>> [ASC | DESC] [COUNT count [ANY]] [WITHCOORD] [WITHDIST] [WITHHASH]',
  summary: 'Returns the members in a circle or a box.',
  since: '6.2.0',
  arity: -7,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => search(call, args, { centre: 'option' }),
});

export const geosearchstore = command({
  syntax:
    'GEOSEARCHSTORE destination source <FROMMEMBER member | FROMLONLAT longitude latitude> <BYRADIUS radius <M | KM | FT | MI> | BYBOX width height <M | KM | FT | MI>> [ASC | DESC] [COUNT count [ANY]] [STOREDIST]',
  summary: 'Stores the members in a circle or a box.',
  since: '6.2.0',
  arity: -8,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW', 'update'), keyAt(2, 'RO', 'access')],
  run: (call, args) => search(call, args, { centre: 'option', destination: args.next() }),
});

export const georadius = command({
  syntax:
    'GEORADIUS key longitude latitude radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | DESC] [STORE key | STOREDIST key]',
  summary: 'Returns or stores the members near a point.',
  since: '3.2.0',
  arity: -6,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RO', 'access'), keyAfter('STORE', 6, 'OW', 'update'), keyAfter('STOREDIST', 6, 'OW', 'update')],
  findKeys: (argv) => radiusKeys(argv, 6),
  run: (call, args) => search(call, args, { centre: 'point', mayStore: true }),
});

export const georadiusRo = command({
  syntax:
    'GEORADIUS_RO key longitude latitude radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | DESC]',
  summary: 'Returns the members near a point.',
  since: '3.2.10',
  arity: -6,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => search(call, args, { centre: 'point' }),
});

export const georadiusbymember = command({
  syntax:
    'GEORADIUSBYMEMBER key member radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | DESC] [STORE key | STOREDIST key]',
  summary: 'Returns or stores the members near a member.',
  since: '3.2.0',
  arity: -5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RO', 'access'), keyAfter('STORE', 5, 'OW', 'update'), keyAfter('STOREDIST', 5, 'OW', 'update')],
  findKeys: (argv) => radiusKeys(argv, 5),
  run: (call, args) => search(call, args, { centre: 'member', mayStore: true }),
});

export const georadiusbymemberRo = command({
  syntax:
    'GEORADIUSBYMEMBER_RO key member radius <M | KM | FT | MI> [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | DESC]',
  summary: 'Returns the members near a member.',
  since: '3.2.10',
  arity: -5,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  run: (call, args) => search(call, args, { centre: 'member' }),
});

/** STORE may be repeated, and the last one wins. Key specs see only the first, which would let the last past ACL. */
function radiusKeys(argv: readonly Slice[], firstOption: number): KeyUse[] {
  const uses: KeyUse[] = [{ index: 1, flags: ['RO', 'access'] }];
  for (const args = new Args(argv, firstOption); !args.isDone; args.next()) {
    if (args.accept('STORE', 1) || args.accept('STOREDIST', 1))
      uses.push({ index: args.position, flags: ['OW', 'update'] });
  }
  return uses;
}
