/**
 * The JavaScript for arithmetic and comparisons. The test for numbers is inlined, so that each site has its own type
 * feedback in V8. Anything else goes to `operators.ts`.
 */
import { ARITHMETIC } from './operators.ts';

export const COMPARISONS = ['==', '~=', '<', '<=', '>', '>='];

/** `a` and `b` are atoms. `mayWait` says that a metamethod may have to run. */
export function operatorCode(operator: string, a: string, b: string, site: number, mayYield: boolean): string {
  if (operator === '~=') return `!(${operatorCode('==', a, b, site, mayYield)})`;
  if (operator === '==') {
    if (!mayYield) return `${a} === ${b}`;
    return `${a} === ${b} || (typeof ${a} === 'object' && typeof ${b} === 'object' && (yield equal(m, ${a}, ${b}, ${site})))`;
  }
  const tests = [...new Set([a, b])].filter((atom) => !/^\d/.test(atom)).map((atom) => `typeof ${atom} === 'number'`);
  const fast = onNumbers(operator, a, b);
  if (tests.length === 0) return fast;
  return `${tests.join(' && ')} ? ${fast} : ${mayYield ? 'yield ' : ''}${onAnything(operator, a, b, site)}`;
}

function onNumbers(operator: string, a: string, b: string): string {
  if (operator === 'negate') return `-${a}`;
  if (operator === '%') return `modulo(${a}, ${b})`;
  return operator === '^' ? `power(${a}, ${b})` : `${a} ${operator} ${b}`;
}

function onAnything(operator: string, a: string, b: string, site: number): string {
  if (COMPARISONS.includes(operator)) {
    return `less(m, ${operator[0] === '<' ? `${a}, ${b}` : `${b}, ${a}`}, ${operator.length > 1}, ${site})`;
  }
  return `arithmetic(m, ${ARITHMETIC.findIndex(({ symbol }) => symbol === operator)}, ${a}, ${b}, ${site})`;
}
