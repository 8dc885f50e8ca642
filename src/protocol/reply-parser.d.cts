import type RedisParser from 'redis-parser';

/** The parser for what other servers reply. */
export function loadReplyParser(): typeof RedisParser;
