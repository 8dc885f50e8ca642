/** `string.format`: C's conversions with their flags, widths and precisions, and Lua's `%q`. */

import { replaceEach } from '../../../../util/bytes/text.ts';
import { formatMagnitude } from '../../../../util/numbers/printf.ts';
import { BuiltinError } from '../errors.ts';
import { allocate, OBJECT_BYTES, SLOT_BYTES } from '../memory.ts';
import { isNegative, toUnsigned, truncate } from '../numbers.ts';
import { beforeZero, type Values } from '../values.ts';
import { numberAt, stringAt } from './arguments.ts';

const DIRECTIVE = /%([-+ #0]*)(\d*)(?:\.(\d*))?(.?)/sy;
const MAX_FLAGS = 5;
const MAX_DIGITS = 2;
/** A string this long is taken whole, zero bytes included, unless a precision cuts it. */
const UNFORMATTED_LENGTH = 100;
const QUOTED: Readonly<Record<string, string>> = { '\r': '\\r', '\0': '\\000' };

interface Directive {
  /** How much of the template it takes. */
  readonly length: number;
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly conversion: string;
}

/** Most directives are one of these, and need no parsing. */
const BARE_STRING: Directive = { length: 2, flags: '', width: 0, precision: undefined, conversion: 's' };
const BARE_INTEGER: Directive = { ...BARE_STRING, conversion: 'd' };

export function format(args: Values): string {
  const template = stringAt(args, 0);
  let text = '';
  let copied = 0;
  let index = 0;
  for (let at = template.indexOf('%'); at !== -1; at = template.indexOf('%', copied)) {
    text += template.slice(copied, at);
    if (template[at + 1] === '%') {
      allocate(OBJECT_BYTES);
      text += '%';
      copied = at + 2;
      continue;
    }
    if (++index >= args.length) throw new BuiltinError('no value', index);
    const directive = directiveAt(template, at);
    text += convert(directive, args, index);
    allocate(OBJECT_BYTES + text.length);
    copied = at + directive.length;
  }
  return text + template.slice(copied);
}

function directiveAt(template: string, at: number): Directive {
  if (template[at + 1] === 's') return BARE_STRING;
  if (template[at + 1] === 'd') return BARE_INTEGER;
  DIRECTIVE.lastIndex = at;
  const [{ length }, flags, width, precision, conversion] = DIRECTIVE.exec(template) as string[];
  if (flags.length > MAX_FLAGS) throw new BuiltinError('invalid format (repeated flags)');
  if (width.length > MAX_DIGITS || (precision?.length ?? 0) > MAX_DIGITS) {
    throw new BuiltinError('invalid format (width or precision too long)');
  }
  return {
    length,
    flags,
    width: Number(width),
    precision: precision === undefined ? undefined : Number(precision),
    conversion,
  };
}

function convert(directive: Directive, args: Values, index: number): string {
  const { conversion, precision } = directive;
  switch (conversion) {
    case 'c': {
      const code = numberAt(args, index);
      return beforeZero(pad(directive, '', String.fromCharCode(Math.abs(code) < 2 ** 31 ? code & 0xff : 0), false));
    }
    case 'd':
    case 'i':
    case 'o':
    case 'u':
    case 'x':
    case 'X':
      return integer(directive, numberAt(args, index));
    case 'e':
    case 'E':
    case 'f':
    case 'g':
    case 'G':
      return float(directive, numberAt(args, index));
    case 'q':
      return `"${replaceEach(stringAt(args, index), /["\\\n\r\0]/g, escapeCharacter)}"`;
    case 's': {
      const text = stringAt(args, index);
      if (precision === undefined && text.length >= UNFORMATTED_LENGTH) return text;
      return pad(directive, '', beforeZero(text).slice(0, precision), false);
    }
    default:
      throw new BuiltinError(`invalid option '%${beforeZero(conversion)}' to 'format'`);
  }
}

function escapeCharacter(character: string): string {
  allocate(SLOT_BYTES);
  return QUOTED[character] ?? `\\${character}`;
}

function integer(directive: Directive, number: number): string {
  const { flags, precision, conversion } = directive;
  if (directive === BARE_INTEGER && Number.isSafeInteger(number)) return String(number);
  const isSigned = conversion === 'd' || conversion === 'i';
  const value = isSigned ? BigInt(truncate(number)) : toUnsigned(number);
  const radix = { o: 8, x: 16, X: 16 }[conversion] ?? 10;
  let digits = value === 0n && precision === 0 ? '' : (value < 0n ? -value : value).toString(radix);
  digits = digits.padStart(precision ?? 0, '0');
  let prefix = isSigned ? sign(flags, value < 0n) : '';
  if (flags.includes('#') && radix === 8 && digits[0] !== '0') digits = `0${digits}`;
  if (flags.includes('#') && radix === 16 && value !== 0n) prefix = '0x';
  const text = pad(directive, prefix, digits, precision === undefined);
  return conversion === 'X' ? text.toUpperCase() : text;
}

function float(directive: Directive, value: number): string {
  const { flags, precision = 6, conversion } = directive;
  const style = conversion.toLowerCase();
  const digits = formatMagnitude(Math.abs(value), style, precision, flags.includes('#'));
  const text = pad(directive, sign(flags, isNegative(value)), digits, Number.isFinite(value));
  return style === conversion ? text : text.toUpperCase();
}

function sign(flags: string, isBelowZero: boolean): string {
  if (isBelowZero) return '-';
  if (flags.includes('+')) return '+';
  return flags.includes(' ') ? ' ' : '';
}

function pad({ flags, width }: Directive, prefix: string, body: string, allowsZeros: boolean): string {
  if (width === 0) return prefix + body;
  if (flags.includes('-')) return (prefix + body).padEnd(width);
  if (allowsZeros && flags.includes('0')) return prefix + body.padStart(width - prefix.length, '0');
  return (prefix + body).padStart(width);
}
