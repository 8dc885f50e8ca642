import { REDIS_VERSION, RESPLICA_VERSION } from '../util/version.ts';

/** Scripts that wrap redis-server look for the `v=`. */
export const VERSION = `resplica ${RESPLICA_VERSION}, answering as Redis server v=${REDIS_VERSION}`;

export const HELP = `Usage: resplica [redis.conf] [--directive value ...] [-]

Starts a Redis-compatible server, on 127.0.0.1:6379 unless told otherwise.
Any redis.conf directive is also a flag. Flags override the file, and - reads
more directives from standard input.

With no file, and neither --save nor --appendonly, every write is logged to
./appendonlydir, so the data is there again at the next start.

Examples:
  resplica --port 7000 --dir ./data
  resplica --save ''                     keep nothing on disk
  resplica --maxmemory 256mb --maxmemory-policy allkeys-lru
  resplica --bind '*' --requirepass s3cret
  resplica /etc/redis/redis.conf --loglevel verbose

Other programs:
  resplica run [--directive value ...] -- <command>
      runs the command beside a throw-away server, with REDIS_URL set
  resplica cli [-h host] [-p port] [command ...]
      a client, for resplica or Redis; resplica cli --help tells more

Options:
  -h, --help      print this text
  -v, --version   print the version

redis.conf.example, in the package, lists every directive.`;
