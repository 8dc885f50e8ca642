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
  resplica --save ""                     keep nothing on disk
  resplica --ui                          see the data and the traffic in a browser
  resplica --maxmemory 256mb --maxmemory-policy allkeys-lru
  resplica --bind "*" --requirepass s3cret
  resplica /etc/redis/redis.conf --loglevel verbose

Other programs:
  resplica run [--seed 7] [--now 2030-01-31T12:00Z] [--load dump.rdb]
               [--cluster | --sentinel] [--ui] [--directive value ...]
               -- <command>
      runs the command beside a throw-away server, with REDIS_URL set; its
      clients can move the clock and inject faults: send RESPLICA HELP
  resplica cli [-h host] [-p port] [command ...]
      a client, for resplica or Redis; resplica cli --help tells more
  resplica playground [file]
      writes playground.html: lessons and a server, which run in a browser
  resplica cluster [--shards 3] [--replicas 1] [--port 7000]
                   [--cluster-node-timeout 15000]
      a Redis Cluster, on a run of ports that begins with --port
  resplica sentinel [--replicas 2] [--sentinels 3] [--name mymaster]
                    [--port 6379] [--sentinel-port 26379]
                    [--down-after-milliseconds 30000]
      a primary, its replicas, and sentinels that watch them
The last two are for development and tests: one process, with the data in
memory only. They replace a primary that has been down for the time given,
and take directives as flags too, for each server with data.

Options:
  --ui [port]     serve the inspector on loopback, and print its URL
  -h, --help      print this text
  -v, --version   print the version

redis.conf.example, in the package, lists every directive.`;

export function printHelp(): number {
  console.log(HELP);
  return 0;
}
