// A scratch copy of the tests of a Redis or Valkey checkout, made fit to run against an external server.
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** These are tagged as needing a server of their own, but their first block does not. */
const OPENED = ['acl', 'acl-v2', 'auth', 'info', 'pubsubshard'];

/** `binaries` is the folder of redis-cli. Nothing may listen on `deadPort`. */
export function copySuite(checkout, copy, binaries, deadPort) {
  cpSync(join(checkout, 'tests'), join(copy, 'tests'), { recursive: true });
  mkdirSync(join(copy, 'tests/tmp'), { recursive: true });
  mkdirSync(join(copy, 'src'));
  for (const tool of ['cli', 'benchmark']) {
    for (const brand of ['redis', 'valkey'])
      symlinkSync(join(binaries, `redis-${tool}`), join(copy, `src/${brand}-${tool}`));
  }
  const edit = (file, change) => {
    const path = join(copy, 'tests', file);
    writeFileSync(path, change(readFileSync(path, 'latin1')), 'latin1');
  };
  for (const unit of OPENED) edit(`unit/${unit}.tcl`, (text) => text.replace(/ ("external:skip"|external:skip)/, ''));

  // Valkey runs these twice, and Redis has no global named `server`: the failures would derail the second round.
  edit('unit/scripting.tcl', (text) =>
    text.replace('script_compatibility_api {server redis}', 'script_compatibility_api redis'),
  );
  // So that a test which hangs can be named.
  edit('test_helper.tcl', (text) => text.replace('{$status eq {testing}} {', '$& puts "\\[testing\\]: $data"'));

  // Some tests name a made-up peer, which could be somebody's server.
  const madeUp = /\b(replicaof|slaveof|migrate) (?:localhost|localhsot|127\.0\.0\.1) \d+/gi;
  for (const file of readdirSync(join(copy, 'tests'), { recursive: true })) {
    if (file.endsWith('.tcl')) edit(file, (text) => text.replace(madeUp, `$1 127.0.0.1 ${deadPort}`));
  }
  // These would listen on every interface, and the search for a free port also 10000 ports higher.
  edit('helpers/fake_redis_node.tcl', (text) => text.replace('-server accept', '$& -myaddr 127.0.0.1'));
  edit('support/util.tcl', (text) =>
    text
      .replace(/socket -server 127\.0\.0\.1 \[expr \$port\s*\+\s*10000\]/, 'open /dev/null')
      .replace('socket -server 127.0.0.1', 'socket -server unused -myaddr 127.0.0.1'),
  );
}
