// Random Lua, for the fuzz tests and for comparing with Redis. Each function takes a Draw.

/** `show(...)` renders any values as text, tables in the order of `pairs`. */
export const SHOW = `local function text(v, depth)
  if type(v) == 'number' then return v ~= v and 'nan' or string.format('%.13g', v) end
  if type(v) == 'string' then return '"' .. v .. '"' end
  if type(v) == 'boolean' then return tostring(v) end
  if type(v) ~= 'table' or depth > 3 then return type(v) end
  local s = '{#' .. #v
  for k, x in pairs(v) do s = s .. ' ' .. text(k, depth + 1) .. '=' .. text(x, depth + 1) end
  return s .. '}'
end
local function show(...)
  local s = ''
  for i = 1, select('#', ...) do s = s .. text((select(i, ...)), 0) .. ';' end
  return s
end
`;

const VARIABLES = `local log = ''
local function note(...) log = log .. show(...) return ... end
local meta = {__call = function(_, ...) return note(...) end, __tostring = function() return 'object' end}
for _, e in ipairs{'add', 'sub', 'mul', 'div', 'mod', 'pow', 'unm', 'concat', 'eq', 'lt', 'index', 'newindex'} do
  meta['__' .. e] = function(x, y) note(e, type(x), type(y)) return #log % 3 > 0 and #log % 7 end
end
local a, b, c, z, s, d, n = 3, -2.5, 7, 0, 'Ab c', '12', nil
local t, u, o, p = {10, 20, 30, x = 1, y = 'why'}, {}, {}, {}
local function bump() a = (tonumber(a) or 0) + 1 return a end
`;

const NUMBERS = [
  '1',
  '2',
  '3',
  '5',
  '10',
  '0.5',
  '255',
  '0x10',
  '1e3',
  '3.25',
  '1e15',
  '9007199254740993',
  '1e308',
  '.1',
];
const STRINGS = ["''", "'x'", '"10"', "' 0x1F '", "'1e2'", "'a\\0b'", "'\\255\\n'", '[[long]]', '[==[\n]]]==]', "'y'"];
const NUMERIC = ['a', 'b', 'c', 'z', 'd', 't[1]', 't.x', '#s', '#t', 'bump()'];
const ANY = [...NUMERIC, 's', 's', 'n', 't', 't', 'u', 'o', 'p', 'nil', 'true', 'false', '...'];
const KEYS = [
  '1',
  '2',
  '3',
  '4',
  '5',
  '8',
  '9',
  '17',
  '-1',
  '1.5',
  'true',
  "'x'",
  "'y'",
  "'name'",
  "'id'",
  "'k' .. c",
  '#u + 1',
];
const FUNCTIONS = `note note type tonumber select unpack next rawequal rawget assert pcall error o math.floor math.ceil
  math.abs math.max math.min math.fmod math.modf math.sqrt math.frexp math.ldexp math.pow math.deg math.exp string.len
  string.sub string.byte string.char string.upper string.lower string.reverse table.concat table.getn table.maxn
  table.remove bit.band bit.bor bit.bxor bit.bnot bit.lshift bit.rshift bit.arshift bit.rol bit.ror bit.bswap bit.tobit
  bit.tohex`.split(/\s+/);

function some(draw, min, max, make, separator = ', ') {
  return Array.from({ length: draw.between(min, max) }, make).join(separator);
}

/** A byte string as a Lua literal. */
export function literal(text) {
  return `'${text.replace(/[^ -&(-[\]-~]/g, (character) => `\\${String(character.charCodeAt(0)).padStart(3, '0')}`)}'`;
}

// Arithmetic never starts with a literal: Lua would fold it, and then confuse a constant -0 with a constant 0.
function arithmetic(draw, depth) {
  if (depth <= 0 || draw.chance(0.3)) return draw.pick(draw.chance(0.93) ? NUMERIC : ANY);
  const right = draw.chance(0.4) ? draw.pick(NUMBERS) : arithmetic(draw, depth - 1);
  const both = `${arithmetic(draw, depth - 1)} ${draw.pick([...'+-*/%'])} ${right}`;
  return draw.pick([both, both, `(${both})`, `- ${arithmetic(draw, depth - 1)}`, `${draw.pick(NUMERIC)} ^ 2`]);
}

function expression(draw, depth) {
  if (depth <= 0) return draw.pick(draw.pick([ANY, ANY, NUMBERS, STRINGS]));
  const sub = () => expression(draw, depth - draw.between(1, 2));
  const field = () =>
    draw.pick(['', '', `${draw.pick(['x', 'y', 'name', 'id', 'at'])} = `, `[${draw.pick(KEYS)}] = `]) + sub();
  const textual = () => (draw.chance(0.5) ? draw.pick([...STRINGS, 's']) : arithmetic(draw, 0));
  return draw.pick([
    () => arithmetic(draw, depth),
    () => `${arithmetic(draw, 1)} ${draw.pick(['<', '<=', '>', '>=', '==', '~='])} ${arithmetic(draw, 1)}`,
    () => `(${draw.pick([...STRINGS, 'o'])} ${draw.pick(['<', '<=', '>', '>='])} ${draw.pick([...STRINGS, 'p'])})`,
    () => `${sub()} ${draw.pick(['and', 'or', 'and', 'or', '==', '~='])} ${sub()}`,
    () => `not (${sub()})`,
    () => `(${sub()})`,
    () => `(${some(draw, 2, 4, textual, ' .. ')})`,
    () => `{${some(draw, 0, draw.chance(0.03) ? 70 : 6, field)}}`,
    () => `${draw.pick(['t', 'u', 'o', 't', 's', 'n'])}[${draw.pick(KEYS)}]`,
    () => `${draw.pick(FUNCTIONS)}(${some(draw, 0, 3, () => (draw.chance(0.6) ? arithmetic(draw, 0) : sub()))})`,
    () => `s:${draw.pick(['sub', 'byte', 'len', 'nope'])}(${some(draw, 0, 2, () => arithmetic(draw, 1))})`,
    () => `(function(a, ...) ${block(draw, depth - 2)} return ${some(draw, 0, 2, sub)} end)(${some(draw, 0, 3, sub)})`,
  ])();
}

function block(draw, depth) {
  return some(draw, 0, 3, () => `${statement(draw, depth)};`, '\n');
}

function statement(draw, depth) {
  const value = () => expression(draw, Math.min(depth, 2));
  const target = () => draw.pick(['a', 'b', 'n', 't.x', 'o.x', `t[${draw.pick(KEYS)}]`, `u[${draw.pick(KEYS)}]`]);
  const inner = () => block(draw, depth - 1);
  const simple = [
    () => `note(${some(draw, 1, 3, value)})`,
    () => `${some(draw, 1, 3, target)} = ${some(draw, 1, 3, value)}`,
    () => `local ${some(draw, 1, 3, () => draw.pick(['a', 'b', 'n']))} = ${some(draw, 1, 3, value)}`,
    () => some(draw, 1, 12, () => `u[${draw.pick(KEYS)}] = ${draw.pick(['1', 'c', 'c', 'nil'])}`, '; '),
    () => `table.insert(${draw.pick(['t', 'u'])}, ${draw.pick(['', '', '1, ', '3, ', '9, '])}(${value()}))`,
    () => `note(table.remove(${draw.pick(['t', 'u', 't, 1', 'u, 2'])}))`,
    () =>
      `local q = {${some(draw, 0, 14, () => draw.between(1, 40))}} table.sort(q, ${draw.pick(['nil', 'function(x, y) return x % 5 < y % 5 end', 'function(x, y) return x >= y end'])}) note(q)`,
  ];
  const compound = [
    () => `if ${value()} then ${inner()} elseif ${value()} then ${inner()} else ${inner()} end`,
    () =>
      `for c = ${draw.pick(['1, 3', '3, 1, -1', '1, 2, 0.5', "'1', 2", '1, 0', '1, n == n', '1, 9, 4'])} do ${inner()} end`,
    () =>
      `for a, b in ${draw.pick(['pairs', 'ipairs'])}({${some(draw, 0, 3, value)}}) do ${inner()} if ${value()} then break end end`,
    () => `local i = 1 while i < 3 do i = i + 1; ${inner()} end`,
    () => `local i = 1 repeat local j = i i = i + 1; ${inner()} until j > 1`,
    () =>
      `local f = {} for i = 1, 2 do local j = i f[i] = function() j = j + i return j end end note(f[1](), f[2](), f[1]())`,
    () => `note(pcall(function(...) ${inner()} end, ${value()}))`,
    () => `note(xpcall(function(...) ${inner()} error(${value()}, ${draw.between(1, 3)}) end, note))`,
    () =>
      `local co = coroutine.create(function(...) ${inner()} note(coroutine.yield(${value()})); ${inner()} end) for i = 1, 3 do note(coroutine.resume(co, i)) note(coroutine.status(co)) end`,
  ];
  return draw.pick(depth > 0 && draw.chance(0.5) ? compound : simple)();
}

/** A program of a few statements that ends, and returns what it did. */
export function program(draw) {
  const steps = some(
    draw,
    1,
    3,
    () => `note(pcall(function(...) ${block(draw, 2)} return ${expression(draw, 3)} end, 4, nil, 'v'))`,
    '\n',
  );
  // A script that sets no metatable is compiled differently.
  const objects = draw.pick(['', 'setmetatable(o, meta) setmetatable(p, meta) ']);
  return `${SHOW}${VARIABLES}${objects}${steps}\nreturn log .. show(a, b, n, t, u)`;
}

const NAMES = 'show, note, bump, a, b, c, z, s, d, n, t, u, o, p';

/** Runs the snippet in ARGV[1] among the variables of a program. The snippet alone is new, so it is quick to compile. */
export const SNIPPET_RUNNER = `${SHOW}${VARIABLES}setmetatable(o, meta) setmetatable(p, meta)
return {assert(loadstring('local ${NAMES} = ... ' .. ARGV[1], '=snippet'))(${NAMES}), log}`;

export function expressionSnippet(draw) {
  return `return show(pcall(function(...) return ${expression(draw, 3)} end, 4, nil))`;
}

const TOKENS =
  `and break do else elseif end false for function if in local nil not or repeat return then true until while
  x y ( ) { } [ ] [[ ]] [=[ [= = == ~= ~ < . .. ... , ; : # - -- --[[ + ^ 1 1. 0x 1e+ 1..2 3x ' " \\ '\\300' 'a' \n \r \0 \x01 \xff $`.split(
    ' ',
  );

/** Source that is nearly Lua. It is not meant to be run. */
export function damagedSource(draw) {
  const words = draw.chance(0.3) ? [] : block(draw, 2).split(' ');
  for (let edits = draw.between(1, words.length > 0 ? 2 : 8); edits > 0; edits--) {
    words.splice(draw.between(0, words.length), draw.between(0, 1), ...(draw.chance(0.8) ? [draw.pick(TOKENS)] : []));
  }
  return words.join(' ');
}

function showing(code) {
  return `return show(${code})`;
}

const PATTERN_ITEMS =
  `a b c a b 1 . . %a %d %s %w %p %l %u %x %c %z %A %S %W %. %% [ab] [^a] [a-c] [%d_] []] [^]a] [a-] [%a-z]
  %b() %bab %f[%w] %f[%W] %1 %2 %0 () ^ $ \xe9`.split(/\s+/);
const PATTERN_FAULTS = ['(', ')', '%', '[', '[^', '[a', '%b', '%f', '%fa', '*', '-', '\0', ']'];

function pattern(draw, depth = 0) {
  const item = () => {
    if (draw.chance(0.04)) return draw.pick(PATTERN_FAULTS);
    if (depth < 2 && draw.chance(0.2)) return `(${pattern(draw, depth + 1)})`;
    return draw.pick(PATTERN_ITEMS) + draw.pick(['', '', '*', '*', '+', '-', '?']);
  };
  return (draw.chance(0.1) ? '^' : '') + some(draw, 0, 3, item, '') + (draw.chance(0.1) ? '$' : '');
}

export function patternSnippet(draw) {
  const text = literal(some(draw, 0, 12, () => draw.pick([...'aaabbc11 A_().%]^$-\0\n\xe9']), ''));
  const both = `${text}, ${literal(pattern(draw))}`;
  const start = draw.pick(['', '', ', 2', ', -3', ', 0', ', 20', ', -20', ', 1, true']);
  const replacement = draw.pick([
    literal(some(draw, 0, 3, () => draw.pick(['x', '%0', '%1', '%2', '%%', '%', '%a', '$&']), '')),
    "{a = 'A', b = false, [1] = 2.5, c = {}}",
    'show',
    'function(x) return x ~= "a" and x end',
    draw.pick(['7', 'nil', 'string.upper']),
  ]);
  return draw.pick([
    showing(`string.find(${both}${start})`),
    showing(`string.match(${both}${start})`),
    showing(`string.gsub(${both}, ${replacement}${draw.pick(['', '', ', 1', ', 0', ', 2'])})`),
    `local all = '' for x, y in string.gmatch(${both}) do all = all .. show(x, y) end return all`,
  ]);
}

const EDGE_NUMBERS =
  `0 0.5 1.5 2.5 0.125 0.375 127 128 255 256 65535 65536 2^31 2^32 2^53 2^63 2^64 1e14 1e15 1e21 1e100 1e-5
  0.0001 5e-324 999999.5 99999999999999.5 0.1 1/3 math.huge 1.7976931348623157e308 123456789012345 32 33 129 32769`.split(
    /\s+/,
  );

function number(draw) {
  const random = `${draw.between(1, 99999)}${draw.pick(['', '.5', '.25', `e${draw.between(-20, 20)}`, ' / 7'])}`;
  const magnitude = draw.chance(0.6) ? draw.pick(EDGE_NUMBERS) : random;
  return magnitude !== '0' && draw.chance(0.3) ? `-(${magnitude})` : magnitude;
}

function data(draw, depth) {
  const sub = () => data(draw, depth - 1);
  const scalars = [
    () => number(draw),
    () => literal(some(draw, 0, 5, () => draw.pick([...'ab1"\\/\n\t\0\x1f\x7f\xc3\xa9']), '')),
    () => draw.pick(['true', 'false', 'nil', 'cjson.null', "('x'):rep(32)", "('x'):rep(300)", '{}', 'type']),
  ];
  const tables = [
    () => `{${some(draw, 0, draw.chance(0.1) ? 20 : 4, sub)}}`,
    () =>
      `{${some(draw, 1, 6, () => `[${draw.pick([...KEYS.slice(0, -2), '30', `'${'long key '.repeat(9)}'`])}] = ${sub()}`)}}`,
  ];
  return draw.pick(depth > 0 && draw.chance(0.6) ? tables : scalars)();
}

const JSON_SCALARS =
  `1 -0 1.5e3 0.1 12345678901234567890 true false null "a" "" "\\n\\/" "\\u00e9" "\\ud83d\\ude00" "\\u0000" "\xff"`.split(
    ' ',
  );
const JSON_FAULTS =
  `{ } [ ] , : " \\ \\x \\u12 \\U0041 \\ud800 \\udc00 - + +1 01 0x1f 1. .5 1e nan -inf Infinity nul tru \0 \n \f`.split(
    ' ',
  );

export function json(draw, depth = 3) {
  const sub = () => json(draw, depth - 1);
  const member = () => `"${draw.pick(['a', 'b', 'id', 'name', '1', ''])}": ${sub()}`;
  const text =
    depth === 0 || draw.chance(0.4)
      ? draw.pick(JSON_SCALARS)
      : draw.chance(0.5)
        ? `[${some(draw, 0, 5, sub)}]`
        : `{${some(draw, 0, 5, member)}}`;
  const at = draw.between(0, text.length);
  return draw.chance(depth === 3 ? 0.4 : 0.02)
    ? text.slice(0, at) + draw.pick(JSON_FAULTS) + text.slice(at + draw.between(0, 1))
    : text;
}

export function packedBytes(draw) {
  const byte = () =>
    draw.pick([
      draw.between(0, 3),
      draw.between(0, 3),
      draw.between(0xc0, 0xdf),
      draw.pick([0x81, 0x92, 0xa1, 0xff]),
      draw.between(0, 255),
    ]);
  return some(draw, 0, 12, () => String.fromCharCode(byte()), '');
}

function directive(draw) {
  const flags = some(draw, 0, draw.chance(0.02) ? 7 : 2, () => draw.pick([...'-+ #0']), '');
  const precision = draw.pick([
    '',
    '',
    '.',
    '.0',
    '.1',
    '.2',
    '.3',
    '.14',
    '.17',
    '.40',
    draw.chance(0.1) ? '.100' : '.99',
  ]);
  return `%${flags}${draw.pick(['', '', '1', '8', '25'])}${precision}${draw.pick([...'ddiuoxXeEfffgggGcssq', draw.pick([...'%azl'])])}`;
}

const STRUCT_OPTIONS = 'b B h H l L T i I i1 I2 i3 I6 i7 i8 I9 f d x c c2 c0 s < > ! !2 !4'.split(' ');
const NUMERAL_PIECES = [
  '0',
  '1',
  '9',
  '7',
  '.',
  'e',
  'E',
  '-',
  '+',
  '0x',
  'f',
  'p',
  ' ',
  '\n',
  'z',
  'inf',
  '\0',
  '99999999999',
];
const JSON_SETTINGS =
  `encode_sparse_array(true) encode_sparse_array(false,0) encode_sparse_array('on',1,2) encode_max_depth(2)
  decode_max_depth(2) encode_number_precision(3) encode_number_precision(15) encode_invalid_numbers(true)
  encode_invalid_numbers('null') decode_invalid_numbers(false) decode_array_with_array_mt(true) encode_keep_buffer('x')`.split(
    /\s+/,
  );

export function formatSnippet(draw) {
  const argument = () => (draw.chance(0.85) ? number(draw) : data(draw, 0));
  const layout = literal(
    some(draw, 0, 4, () => (draw.chance(0.02) ? draw.pick(['z', '!3', 'i33', ' ']) : draw.pick(STRUCT_OPTIONS)), ''),
  );
  const configured = (code) =>
    `local json = cjson.new() return show(json.${draw.pick(JSON_SETTINGS)}) .. show(${code})`;
  return draw.pick([
    () => showing(`string.format('<${directive(draw)}>', ${argument()})`),
    () => showing(`string.format('${directive(draw)} ${directive(draw)}', ${some(draw, 1, 3, argument)})`),
    () =>
      `local x = ${number(draw)} return {x, tostring(x), x .. '', redis.call('ECHO', x), {double = x}, bit.tobit(x)}`,
    () =>
      showing(
        `tonumber(${literal(some(draw, 0, 5, () => draw.pick(NUMERAL_PIECES), ''))}${draw.pick(['', '', '', ', 16', ', 2', ', 36', ', 1'])})`,
      ),
    () => showing(`cjson.encode(${data(draw, 3)})`),
    () => showing(`cjson.decode(${literal(json(draw))})`),
    () => configured(draw.pick([`json.encode(${data(draw, 3)})`, `json.encode(json.decode(${literal(json(draw))}))`])),
    () =>
      `local bytes = cmsgpack.pack(${some(draw, 0, 2, () => data(draw, 3))}) return show(bytes, cmsgpack.unpack(bytes))`,
    () =>
      showing(
        `cmsgpack.${draw.pick(['unpack', 'unpack_one', 'unpack_limit'])}(${literal(packedBytes(draw))}${some(draw, 0, 2, () => `, ${draw.between(-1, 3)}`, '')})`,
      ),
    () =>
      `local bytes = struct.pack(${layout}, ${some(draw, 2, 4, argument)}) return show(bytes, pcall(struct.size, ${layout})) .. show(pcall(struct.unpack, ${layout}, bytes))`,
    () =>
      showing(
        `struct.unpack(${layout}, ${literal(packedBytes(draw))}, ${draw.pick(['nil', 'nil', '2', '0', '-1', '40'])})`,
      ),
  ])();
}
