import { unescape as percentDecoded } from 'node:querystring';
import { parseArgs } from 'node:util';
import { MAX_PORT } from '../../config/kinds.ts';
import type { Style } from '../../protocol/format-answer.ts';

export const USAGE = `Usage: resplica cli [options] [command [argument ...]]

Talks to resplica or to Redis. It runs the command given, or else each line of
piped input, or else shows a prompt. Without -h, -p, -s or -u it goes to
REDIS_URL, if that is set.

  -h host          127.0.0.1 by default
  -p port          6379 by default
  -s path          a Unix socket, instead of those two
  -u url           redis://user:password@host:port/db, or rediss:// for TLS
  -a password      REDISCLI_AUTH does the same, and stays out of process lists
  --user name      the ACL user to log in as
  -n db            the database to select
  --tls            use TLS; --cacert, --cert and --key name its files
  -c               follow a cluster's redirections
  -x               take the command's last argument from standard input
  -e               exit with 1 if the command gets an error reply
  --raw, --no-raw  bare values, as for a pipe, or labelled ones, as for a terminal
  -2, -3           speak RESP2, which is the default, or RESP3
  --json           print replies as JSON; it implies -3
  --scan           list the keys; --pattern and --count go to SCAN
  --pipe           send standard input as it is, and count the replies; gives up
                   after --pipe-timeout seconds without one (30, or 0 for never)
  --eval file      run a Lua script, as in: --eval my.lua key1 key2 , arg1 arg2`;

const MAX_TIMEOUT_SECONDS = 86_400;

const VALUED = [
  'h',
  'p',
  's',
  'u',
  'a',
  'n',
  'user',
  'cacert',
  'cert',
  'key',
  'eval',
  'pattern',
  'count',
  'pipe-timeout',
] as const;
const SWITCHES = [
  'c',
  'x',
  'e',
  'tls',
  'raw',
  'no-raw',
  'no-auth-warning',
  'help',
  '2',
  '3',
  'json',
  'scan',
  'pipe',
] as const;

type Flags = { [Name in (typeof VALUED)[number]]?: string } & { [Name in (typeof SWITCHES)[number]]?: boolean };

/** Where a server is, and how to reach it. */
export interface Endpoint {
  readonly host: string;
  readonly port: number;
  readonly path: string | undefined;
  /** The paths of the PEM files, if TLS is on. */
  readonly tls: Pick<Flags, 'cacert' | 'cert' | 'key'> | undefined;
}

export interface ClientOptions {
  readonly endpoint: Endpoint;
  readonly user: string | undefined;
  readonly password: string | undefined;
  readonly db: number;
  readonly protocol: '2' | '3';
  readonly style: Style;
  readonly mode: 'scan' | 'pipe' | undefined;
  readonly pattern: string;
  readonly count: number;
  readonly pipeTimeoutSeconds: number;
  /** The file of `--eval`. */
  readonly script: string | undefined;
  readonly followsRedirections: boolean;
  readonly takesInput: boolean;
  readonly failsOnError: boolean;
  readonly wantsUsage: boolean;
  readonly command: readonly string[];
}

export function readOptions(words: readonly string[]): ClientOptions {
  const { flags, command } = splitFlags(words);
  const given: Flags = { ...impliedFlags(flags), ...flags };
  const isRaw = given.raw ?? !(given['no-raw'] || process.stdout.isTTY);
  const mode = (['scan', 'pipe'] as const).find((name) => given[name]);
  if (mode !== undefined && command.length > 0) throw new Error(`--${mode} takes no command (see cli --help)`);
  return {
    endpoint: {
      host: given.h ?? '127.0.0.1',
      port: wholeNumber('a port number', given.p ?? '6379', MAX_PORT),
      path: given.s,
      tls: given.tls ? given : undefined,
    },
    user: given.user,
    password: given.a ?? (process.env.REDISCLI_AUTH || undefined),
    db: wholeNumber('a database number', given.n ?? '0', Number.MAX_SAFE_INTEGER),
    protocol: given[3] || (given.json && !given[2]) ? '3' : '2',
    style: given.json ? 'json' : isRaw ? 'raw' : 'labelled',
    mode,
    pattern: given.pattern ?? '*',
    count: wholeNumber('a count', given.count ?? '100', Number.MAX_SAFE_INTEGER),
    pipeTimeoutSeconds: wholeNumber(
      'a number of seconds, up to a day',
      given['pipe-timeout'] ?? '30',
      MAX_TIMEOUT_SECONDS,
    ),
    script: given.eval,
    followsRedirections: given.c === true,
    takesInput: given.x === true,
    failsOnError: given.e === true,
    wantsUsage: given.help === true,
    command,
  };
}

/** The flags end where the command begins, since its arguments may start with a dash too. */
function splitFlags(words: readonly string[]): { flags: Flags; command: readonly string[] } {
  const options = Object.fromEntries(VALUED.map((name) => [name, { type: 'string' } as const]));
  const flags: Record<string, string | boolean> = {};
  for (const token of parseArgs({ args: [...words], options, strict: false, tokens: true }).tokens) {
    if (token.kind === 'positional') return { flags, command: words.slice(token.index) };
    if (token.kind !== 'option') continue;
    if (SWITCHES.some((name) => name === token.name)) flags[token.name] = true;
    else if (!Object.hasOwn(options, token.name)) throw new Error(`unknown option ${token.rawName} (see cli --help)`);
    else if (token.value === undefined) throw new Error(`${token.rawName} needs a value (see cli --help)`);
    else flags[token.name] = token.value;
  }
  return { flags, command: [] };
}

/** REDIS_URL counts whole or not at all, so that its password never goes to another server. */
function impliedFlags({ u, h, p, s, help }: Flags): Flags {
  if (u !== undefined) return flagsOfUrl(u, '-u');
  const url = process.env.REDIS_URL;
  return url && (h ?? p ?? s ?? help) === undefined ? flagsOfUrl(url, 'REDIS_URL') : {};
}

/** A faulty URL is not quoted back, since it may hold a password. */
function flagsOfUrl(text: string, source: string): Flags {
  if (!/^rediss?:\/\//i.test(text) || !URL.canParse(text))
    throw new Error(`${source} takes a redis:// or rediss:// URL`);
  const url = new URL(text);
  // One word before the `@` is a password.
  const [user, password] = url.password === '' ? ['', url.username] : [url.username, url.password];
  return {
    h: url.hostname.replace(/^\[|\]$/g, '') || undefined,
    p: url.port || undefined,
    n: url.pathname.slice(1) || undefined,
    user: percentDecoded(user) || undefined,
    a: percentDecoded(password) || undefined,
    tls: url.protocol === 'rediss:',
  };
}

function wholeNumber(what: string, text: string, max: number): number {
  if (!/^\d+$/.test(text) || Number(text) > max) throw new Error(`'${text}' is not ${what}`);
  return Number(text);
}
