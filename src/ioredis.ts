/** `resplica/ioredis`: the target of a module alias, in the place of ioredis-mock. */
import type * as IORedis from 'ioredis';
import { redirected } from './embedded/runners/ioredis.ts';

/** Jest gives every module this object. */
declare const jest: { requireActual(path: string): unknown } | undefined;

// The name `ioredis` leads back here, by an alias or by jest.mock(). So its main file is named, and mocks are bypassed.
const MAIN = 'ioredis/built/index.js';
const ioredis = redirected(typeof jest === 'undefined' ? require(MAIN) : jest.requireActual(MAIN));

export type Redis = IORedis.Redis;
export const Redis: typeof IORedis.Redis = ioredis.Redis;
export const Cluster: typeof IORedis.Cluster = ioredis.Cluster;
export const Command: typeof IORedis.Command = ioredis.Command;
export const Pipeline: typeof IORedis.Pipeline = ioredis.Pipeline;
export const ReplyError: typeof IORedis.ReplyError = ioredis.ReplyError;
export default Redis;
