import { describe, expect, it, vi } from 'vitest';
import { command, family, lazyFamily } from '../../src/engine/command.ts';
import { CommandTable } from '../../src/engine/command-table.ts';
import { Slice } from '../../src/util/bytes/slice.ts';

const declare = (syntax) => command({ syntax, summary: '', since: '1.0.0', arity: 1, flags: [], run() {} });
const families = [family('first', { one: declare('ONE') }), family('second', { two: declare('TWO') })];

describe('a lazy family', () => {
  it('loads once, and only for one of its own commands', () => {
    const load = vi.fn(() => families);
    const table = new CommandTable([lazyFamily('\n  one\n  two', load)]);
    expect(table.find([Slice.from('THREE')])).toBeUndefined();
    expect(load).not.toHaveBeenCalled();
    expect(table.all.map(({ name, group }) => `${name} ${group}`)).toEqual(['one first', 'two second']);
    expect(load).toHaveBeenCalledOnce();
  });

  it('names the commands that its list omits or has too many', () => {
    expect(() => lazyFamily('one', () => families).lookUp('one')).toThrow('does not list these commands: two');
    expect(() => lazyFamily('one two three', () => families).lookUp('one')).toThrow('that it lacks: three');
  });
});
