/** The guided lessons. Most follow a recipe of docs/recipes.md. */
import type { View } from '../page/options.ts';

export interface Step {
  /** Said before the command runs. */
  readonly text: string;
  /** As it would be typed in the console. */
  readonly line: string;
}

export interface Lesson {
  readonly title: string;
  readonly summary: string;
  /** The one key that it uses. It is deleted as the lesson begins, and shown in `view` after each step. */
  readonly key: string;
  readonly view: View;
  readonly steps: readonly Step[];
  readonly conclusion: string;
}

const step = (text: string, line: string): Step => ({ text, line });

export const LESSONS: readonly Lesson[] = [
  {
    title: 'A leaderboard',
    summary: 'A sorted set keeps players in order as their scores change.',
    key: 'board',
    view: 'keys',
    steps: [
      step('Each member of a sorted set has a score. Add three players.', 'ZADD board 120 ada 95 grace 80 linus'),
      step('Linus wins 50 points. One command adds them and moves him.', 'ZINCRBY board 50 linus'),
      step('Read the top two, highest score first.', 'ZRANGE board 0 1 REV WITHSCORES'),
      step('Ask where Grace stands, counted from the top. The leader is 0.', 'ZREVRANK board grace'),
    ],
    conclusion:
      'The set is always in order, so a page or a rank takes logarithmic time, even with millions of players.',
  },
  {
    title: 'Keys that expire',
    summary: 'Give a session a lifetime, then move the clock past it.',
    key: 'session:42',
    view: 'keys',
    steps: [
      step('Store a session for half an hour, and watch its time run down.', 'SET session:42 ada EX 1800'),
      step('This server has a clock that you can move. Skip 20 minutes.', 'RESPLICA CLOCK ADVANCE 1200000'),
      step('Ada comes back. Read her session and renew it in one step.', 'GETEX session:42 EX 1800'),
      step('Now she stays away for an hour.', 'RESPLICA CLOCK ADVANCE 3600000'),
      step('Look for the session again.', 'GET session:42'),
    ],
    conclusion: 'Nobody had to clean up. A key is removed when it is next asked for, or by a sweep in the background.',
  },
  {
    title: 'A lock',
    summary: 'One owner at a time, even if the owner stalls.',
    key: 'lock:report',
    view: 'keys',
    steps: [
      step(
        'Worker A takes the lock for ten minutes, with a token of its own. NX means: only if the key is absent.',
        'SET lock:report token-a NX EX 600',
      ),
      step('Worker B tries too, and is refused.', 'SET lock:report token-b NX EX 600'),
      step('A stalls for longer than that.', 'RESPLICA CLOCK ADVANCE 660000'),
      step('The lock has expired, so B gets it.', 'SET lock:report token-b NX EX 600'),
      step('A wakes up and releases the lock, but only if it still holds its token.', 'DELEX lock:report IFEQ token-a'),
      step('That deleted nothing. B finishes, and releases its own lock.', 'DELEX lock:report IFEQ token-b'),
    ],
    conclusion: "The lifetime frees the lock of a dead owner. The token keeps a late owner off its successor's lock.",
  },
  {
    title: 'How a small hash becomes a table',
    summary: 'Watch a row of bytes turn into a hash table.',
    key: 'profile',
    view: 'inside',
    steps: [
      step('A small hash is a listpack: its fields and values in one row of bytes.', 'HSET profile name Ada born 1815'),
      step('A new field goes at the end. To find one, the server reads along the row.', 'HSET profile city London'),
      step(
        'Reading along gets slower as the row grows. A Lua script fills it to 512 fields.',
        `EVAL "for i = 4, 512 do redis.call('HSET', KEYS[1], 'f' .. i, i) end" 1 profile`,
      ),
      step('The form of a value is called its encoding. It has not changed yet.', 'OBJECT ENCODING profile'),
      step('Add one field more, and watch the picture.', 'HSET profile job mathematician'),
      step('Each field now has a slot, chosen by the hash of its name.', 'OBJECT ENCODING profile'),
    ],
    conclusion: 'A table takes more memory, and finds any field at once. The limit is hash-max-listpack-entries.',
  },
  {
    title: 'Inside a skiplist',
    summary: 'See how a large sorted set finds a rank without counting.',
    key: 'ranking',
    view: 'inside',
    steps: [
      step('A small sorted set is a listpack, in order of score.', 'ZADD ranking 10 ada 20 grace'),
      step(
        'A Lua script adds 3,000 players, and the set becomes a skiplist.',
        `EVAL "for i = 1, 3000 do redis.call('ZADD', KEYS[1], i, 'player:' .. i) end" 1 ranking`,
      ),
      step(
        'The upper links skip over nodes, and each knows its span: how many members it passes.',
        'ZRANK ranking player:700',
      ),
    ],
    conclusion:
      'A search starts on the top level, and steps down before it would overshoot. Its spans add up to the rank.',
  },
  {
    title: 'Counting visitors in 12 KB',
    summary: 'A HyperLogLog counts what it has seen, and keeps none of it.',
    key: 'visitors',
    view: 'inside',
    steps: [
      step("A visitor's hash picks one of 16,384 registers, and may raise it.", 'PFADD visitors ada grace linus'),
      step('A second visit has the same hash, so nothing changes.', 'PFADD visitors ada'),
      step(
        'A script sends 20,000 more visitors.',
        `EVAL "for i = 1, 20000 do redis.call('PFADD', KEYS[1], 'guest:' .. i) end" 1 visitors`,
      ),
      step('The true count is 20,003. Estimate it from the registers.', 'PFCOUNT visitors'),
      step('See how many bytes that takes.', 'STRLEN visitors'),
    ],
    conclusion: 'The standard error is 0.81%, and the size stays the same for a billion visitors.',
  },
  {
    title: 'An event log',
    summary: 'A stream remembers which events are still being handled.',
    key: 'events',
    view: 'keys',
    steps: [
      step('Make a stream, with a group of consumers that share its work.', 'XGROUP CREATE events billing $ MKSTREAM'),
      step(
        'Append an event. With * for its id, the server would choose one.',
        'XADD events 1-0 order 1001 total 24.50',
      ),
      step('Worker A takes it. It is now pending.', 'XREADGROUP GROUP billing worker-a STREAMS events >'),
      step('A crashes, and two minutes pass.', 'RESPLICA CLOCK ADVANCE 120000'),
      step(
        'Worker B claims whatever has been pending for over a minute.',
        'XAUTOCLAIM events billing worker-b 60000 0',
      ),
      step('B handles the event, and acknowledges it.', 'XACK events billing 1-0'),
    ],
    conclusion: 'Each event is handled at least once, so handling it twice must do no harm.',
  },
];
