import { describe, expect, onTestFinished, test } from 'vitest';
import { Config } from '../../src/config/config.ts';
import { rewritten } from '../../src/config/rewrite.ts';
import { EmbeddedClient } from '../../src/embedded/client.ts';
import { Durability } from '../../src/engine/ports/durability.ts';
import { emptyData } from '../../src/features/controls/snapshots.ts';
import { RdbLoader } from '../../src/rdb/loader.ts';
import { Server } from '../../src/server.ts';
import { testFolder } from '../support/disk.ts';
import { liveBytes } from '../support/store.ts';
import { toy } from '../support/toy-module.ts';

const PATIENTLY = { timeout: 20_000, interval: 5 };

async function start(directives = {}, modules = [toy]) {
  const config = new Config({ port: 0, dir: testFolder(), 'enable-debug-command': 'yes', ...directives });
  const server = new Server(config, { modules });
  const { engine } = server;
  const log = [];
  engine.log.sink = (_level, message) => log.push(message);
  onTestFinished(() => server.stop());
  await server.start();
  const client = new EmbeddedClient(engine);
  return {
    engine,
    log,
    stop: () => server.stop(),
    run: (line) => client.call(line.split(' '), 'text'),
    raw: (...words) => client.call(words, 'buffers'),
    file: () => Buffer.concat(engine.service(Durability).encodeNow()),
    load(file) {
      const loader = new RdbLoader(engine.store);
      loader.feed(file);
      engine.service(Durability).install(loader.end());
    },
  };
}

async function filled(directives) {
  const server = await start(directives);
  for (const line of ['TOY.PUSH s 1', 'TOY.PUSH s -2', 'TOY.CELL c 7', 'TOY.MOTTO hello']) await server.run(line);
  return server;
}

const stateOf = async ({ run }) => [
  await run('TOY.RANGE s'),
  await run('TYPE c'),
  await run('TOY.MOTTO'),
  await run('DEBUG DIGEST'),
];

describe("a module's data", () => {
  test.each(['s', 'c'])('survives DUMP and COPY, with its type and digest (key %s)', async (key) => {
    const { run, raw } = await filled();
    await raw('RESTORE', 'restored', 0, await raw('DUMP', key));
    await run(`COPY ${key} copied`);
    const [digest, ...others] = await run(`DEBUG DIGEST-VALUE ${key} restored copied`);
    expect(others).toEqual([digest, digest]);
    expect(await run('TYPE restored')).toBe(key === 's' ? 'toy-stack' : 'cell');
  });

  test('differs from its copy after an edit, and gives its memory back', async () => {
    const { run, engine } = await filled();
    await run('COPY s copied');
    await run('TOY.PUSH copied 3');
    expect(await run('TOY.RANGE s')).toEqual([1, -2]);
    expect(new Set(await run('DEBUG DIGEST-VALUE s copied')).size).toBe(2);
    await run('FLUSHALL');
    const before = liveBytes(engine.store);
    await run('TOY.PUSH s 1');
    await run('FLUSHALL');
    expect(liveBytes(engine.store)).toBe(before);
  });

  test.each([
    ['the RDB file', {}, 'SAVE'],
    ["the AOF's commands", { appendonly: true }, 'PING'],
    ['an AOF rewrite', { appendonly: true }, 'BGREWRITEAOF'],
    ['an AOF rewrite without a preamble', { appendonly: true, 'aof-use-rdb-preamble': false }, 'BGREWRITEAOF'],
  ])('survives a restart by way of %s', async (_, settings, step) => {
    const directives = { dir: testFolder(), ...settings };
    const server = await filled(directives);
    await server.run(step);
    await expect
      .poll(() => server.run('INFO persistence'), PATIENTLY)
      .toMatch(/aof_rewrite_in_progress:0\r\naof_rewrite_scheduled:0/);
    const expected = await stateOf(server);
    await server.stop();
    expect(await stateOf(await start(directives))).toEqual(expected);
    expect(expected.slice(0, 3)).toEqual([[1, -2], 'cell', 'hello']);
  });

  test('reaches a replica by a full sync, and then by commands', async () => {
    const primary = await filled({ 'repl-diskless-sync-delay': 0 });
    const replica = await start({ replicaof: `127.0.0.1 ${primary.engine.settings.port}`, 'replica-read-only': false });
    await expect.poll(() => stateOf(replica), PATIENTLY).toEqual(await stateOf(primary));
    await primary.run('TOY.PUSH s 3');
    await primary.run('TOY.MOTTO later');
    await expect.poll(() => stateOf(replica), PATIENTLY).toEqual(await stateOf(primary));
  });

  test("raises the file's version only while a natively typed value is there", async () => {
    const { run, file } = await filled();
    expect(file().toString('latin1', 0, 9)).toBe('REDIS0014');
    await run('DEL c');
    expect(file().toString('latin1', 0, 9)).toBe('REDIS0011');
  });

  test('is refused by name on a server without the module, which only skips its record', async () => {
    const source = await filled();
    const plain = await start({}, []);
    await source.run('DEL c');
    expect(() => plain.load(source.file())).toThrow('the module type toy-stack');
    await source.run('DEL s');
    plain.load(source.file());
    expect(plain.log).toContain('Skipped the settings of the module toy-motto, which resplica does not have.');
    await expect(plain.run('TOY.MOTTO')).rejects.toThrow('unknown command');
  });

  test('stays as it was when a record is damaged, and is cleared when all data is replaced', async () => {
    const [source, target] = [await start(), await filled()];
    const expected = await stateOf(target);
    await source.run('TOY.MOTTO damaged');
    expect(() => target.load(source.file())).toThrow('the motto is damaged');
    expect(await stateOf(target)).toEqual(expected);
    emptyData(target.engine);
    expect(await target.run('TOY.MOTTO')).toBe('');
  });

  test('announces its changes in the module class', async () => {
    const { run, engine } = await start();
    const events = [];
    engine.store.keyspaceEvent.on((_db, _key, event) => events.push(event));
    await run('TOY.PUSH s 1');
    expect(events).toContainEqual({ name: 'toy.push', eventClass: 'd' });
  });
});

describe("a module's manifest", () => {
  test('is listed by MODULE LIST, HELLO and INFO', async () => {
    const { run } = await start();
    const listed = [['name', 'toy', 'ver', 10203, 'path', '', 'args', []]];
    expect(await run('MODULE LIST')).toEqual(listed);
    expect((await run('HELLO 2')).at(-1)).toEqual(listed);
    const line = 'module:name=toy,ver=10203,api=1,filters=0,usedby=[],using=[],options=[handle-io-errors]';
    const section = '# toy_motto\r\ntoy_motto_length:0\r\n';
    expect(await run('INFO modules')).toBe(`# Modules\r\n${line}\r\n\r\n${section}`);
    expect([await run('INFO toy'), await run('INFO toy_motto')]).toEqual([section, section]);
    expect(await run('INFO')).not.toContain('toy_motto');
  });

  test('gives its commands the module flag and its ACL category', async () => {
    const { run } = await start();
    const [[, , flags, , , , categories]] = await run('COMMAND INFO toy.push');
    expect([flags, categories]).toEqual([
      ['write', 'module'],
      ['@write', '@toys'],
    ]);
    expect(await run('COMMAND LIST FILTERBY MODULE toy')).toEqual(await run('ACL CAT toys'));
    await run('ACL SETUSER child on nopass ~* +@toys');
    expect(await run('ACL DRYRUN child TOY.PUSH s 1')).toBe('OK');
    expect(await run('ACL DRYRUN child GET s')).toContain('no permissions');
  });

  test('without a listing looks built in', async () => {
    const { run } = await start({}, [{ ...toy, listing: undefined }]);
    expect([await run('MODULE LIST'), (await run('COMMAND INFO toy.push'))[0][2]]).toEqual([[], ['write']]);
  });

  test('has options that are per server, and that directives and CONFIG set', async () => {
    const [{ run, engine }, other] = [await start({ 'toy-step': 10 }), await start()];
    await run('TOY.PUSH s 1');
    await run('CONFIG SET TOY-STEP 20');
    await run('TOY.PUSH s 1');
    expect(await run('TOY.RANGE s')).toEqual([10, 20]);
    expect(await other.run('CONFIG GET toy-*')).toEqual(['toy-step', '1']);
    expect(rewritten(engine.config, ['toy-step 10'])).toMatch(/^toy-step 20\n/);
    await expect(run('CONFIG SET toy-step 0')).rejects.toThrow('between 1 and 100');
    await expect(start({ 'toy-step': 0 })).rejects.toThrow("'toy-step 0': argument must be between");
    await expect(start({ 'toy-step': 1 }, [])).rejects.toThrow('Bad directive');
  });

  test('satisfies loadmodule of its own file alone', async () => {
    const { engine } = await start({ loadmodule: ['/opt/libtoy.so FAST', 'C:\\lib\\LibToy.dll', '/opt/other.so'] });
    expect(engine.config.warnings).toEqual(['config: loadmodule is not supported. /opt/other.so is not loaded.']);
    expect(engine.config.asksFor(toy)).toBe(true);
  });

  test('is all that a server touches of a module that is never used', async () => {
    const touched = [];
    const note = (part) => () => void touched.push(part);
    const unused = {
      families: [{ names: ['idle.do'], lookUp: note('commands') }],
      types: { 'idle-type': note('type') },
      auxData: { 'idle-data': note('record') },
      infoSections: note('info'),
    };
    const { run } = await start({}, [toy, unused]);
    for (const line of ['TOY.CELL c 1', 'TOY.PUSH s 1', 'TOY.MOTTO m', 'DEBUG RELOAD', 'INFO', 'ACL CAT'])
      await run(line);
    expect(touched).toEqual([]);
  });

  test('of each built-in module names its types as they name themselves', () => {
    const { moduleTypes } = new Server(new Config()).engine.store;
    expect([...moduleTypes.values()].map((load) => load().typeName)).toEqual([...moduleTypes.keys()]);
  });
});
