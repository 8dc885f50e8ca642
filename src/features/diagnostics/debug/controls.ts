/** The DEBUG actions that make the server behave in a way that a test needs. */

import { Housekeeping } from '../../../engine/housekeeping.ts';
import { Durability } from '../../../engine/ports/durability.ts';
import { toText } from '../../../util/bytes/slice.ts';
import { type Action, isOn } from './action.ts';

export const sleep: Action = {
  syntax: 'SLEEP seconds',
  summary: 'Stops the whole process for a while, as a slow command would.',
  takes: [1, 1],
  run(_, args) {
    const milliseconds = Number.parseFloat(args.next().toString()) * 1000;
    if (Number.isFinite(milliseconds)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
  },
};

export const log: Action = {
  syntax: 'LOG message',
  summary: "Writes a line to the server's log.",
  takes: [1, 1],
  run: ({ engine }, args) => engine.log.warning(`DEBUG LOG: ${toText(args.next().toString())}`),
};

export const setActiveExpire: Action = {
  syntax: 'SET-ACTIVE-EXPIRE <0 | 1>',
  summary: 'With 0, an expired key stays until it is looked up.',
  takes: [1, 1],
  run({ engine }, args) {
    engine.service(Housekeeping).expiresActively = isOn(args.next());
  },
};

export const pauseCron: Action = {
  syntax: 'PAUSE-CRON <0 | 1>',
  summary: "With 1, the server's periodic work stops.",
  takes: [1, 1],
  run({ engine }, args) {
    engine.isTickPaused = isOn(args.next());
  },
};

export const setDisableDenyScripts: Action = {
  syntax: 'SET-DISABLE-DENY-SCRIPTS <0 | 1>',
  summary: 'With 1, scripts may call the commands that are flagged noscript.',
  takes: [1, 1],
  run({ engine }, args) {
    engine.scriptsMayRunAnything = isOn(args.next());
  },
};

export const setSkipChecksumValidation: Action = {
  syntax: 'SET-SKIP-CHECKSUM-VALIDATION <0 | 1>',
  summary: 'With 1, RESTORE takes a payload whose checksum is wrong.',
  takes: [1, 1],
  run({ engine }, args) {
    engine.service(Durability).verifiesPayloads = !isOn(args.next());
  },
};

export const replicate: Action = {
  syntax: 'REPLICATE word [word ...]',
  summary: 'Sends the words to the AOF and the replicas as a command, without running it.',
  takes: [1, Infinity],
  run: (call, args) => call.propagateList(args.rest()),
};
