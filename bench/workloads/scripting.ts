/** Scripts, each typical of one kind of work. */
import { createHash } from 'node:crypto';
import { large, small, times } from '../workload.ts';

const RATE_LIMITER = `local count = redis.call('INCR', KEYS[1])
if count == 1 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end
return count`;

const STRING_WORK = `local words = {}
for word in string.gmatch(ARGV[1], '%a+') do
  words[#words + 1] = string.format('%s:%d', word:upper():sub(1, 4), #word)
end
local joined = table.concat(words, ',')
return {(joined:gsub('%d+', '<%0>')), joined:find(':5', 1, true), joined:match('(%u+):(%d+)$')}`;

const JSON_WORK = `local orders = cjson.decode(ARGV[1])
for _, order in ipairs(orders) do order.total = order.price * order.count end
return cjson.encode(orders)`;

const MESSAGEPACK_WORK = `local orders = {}
for i = 1, ARGV[1] do orders[i] = {id = i, name = 'order ' .. i, price = i / 4, tags = {'new', 'paid'}} end
return #cmsgpack.unpack(cmsgpack.pack(orders))`;

const SORTING = `local items = {}
for i = 1, ARGV[1] do items[i] = {rank = i * 7919 % 1009} end
table.sort(items, function(a, b) return a.rank < b.rank end)
return items[1].rank`;

const SUMMING = "local sum = 0 for i = 1, ARGV[1] do sum = sum + redis.call('HLEN', KEYS[1]) end return sum";

const LIBRARY = `#!lua name=bench
redis.register_function{function_name = 'sum', flags = {'no-writes'}, callback = function(KEYS, ARGV) ${SUMMING} end}`;

const WORDS = ['the', 'quick', 'brown', 'fox', 'jumps', 'over', 'seven', 'lazy', 'sleeping', 'dogs'];
const sentence = (count: number) => times(count, (n) => WORDS[(n * 7) % WORDS.length]).join(' ');
const orders = (count: number) =>
  JSON.stringify(
    times(count, (id) => ({ id, name: `order ${id}`, price: id + 0.25, count: 3, tags: ['new', 'paid'] })),
  );
const sha = (script: string) => createHash('sha1').update(script).digest('hex');

const given = () => [['SCRIPT', 'LOAD', SUMMING], ['FUNCTION', 'LOAD', 'REPLACE', LIBRARY], 'HSET user name ann'];
const bothSizes = (command: string, name: string) => [
  small([command, name, 1, 'user', 1], { note: 'of 1 call', given }),
  large([command, name, 1, 'user', 100], { note: 'of 100 calls', given }),
];

export const workloads = [
  small((i) => ['EVAL', RATE_LIMITER, 1, `hits:${i}`, 60], { note: 'of a rate limiter' }),
  small(['EVAL', STRING_WORK, 0, sentence(10)], { note: 'of string work' }),
  large(['EVAL', STRING_WORK, 0, sentence(500)], { note: 'of string work' }),
  small(['EVAL', JSON_WORK, 0, orders(1)], { note: 'of cjson' }),
  large(['EVAL', JSON_WORK, 0, orders(100)], { note: 'of cjson' }),
  large(['EVAL', MESSAGEPACK_WORK, 0, 100], { note: 'of cmsgpack' }),
  large(['EVAL', SORTING, 0, 500], { note: 'of a sort' }),
  ...bothSizes('EVAL_RO', SUMMING),
  ...bothSizes('EVALSHA', sha(SUMMING)),
  ...bothSizes('EVALSHA_RO', sha(SUMMING)),
  ...bothSizes('FCALL', 'sum'),
  ...bothSizes('FCALL_RO', 'sum'),
];
