import { KB, MB } from '../../util/numbers/units.ts';
import { checked, memory, port, text } from '../kinds.ts';
import { option } from '../option.ts';

/** A bearer token's alphabet (RFC 6750), which also needs no quoting in a .env file. */
const TOKEN = /^[\w.~+/=-]*$/;

const token = checked(text(), (value) => TOKEN.test(value), 'a token holds only letters, digits and -._~+/=');

export const HTTP = {
  'http-port': option(port(0), 'The port, on 127.0.0.1. 0 takes a free one.', 'immutable', 'hidden'),
  'http-token': option(token, 'The bearer token. Empty means a random one.', 'immutable', 'hidden', 'secret'),
  'http-max-request-size': option(memory(10 * MB, KB, 256 * MB), "The longest request's body.", 'hidden'),
};
