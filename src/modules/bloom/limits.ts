/**
 * A request of a few bytes decides a structure's size, so there has to be a ceiling. It leaves a Bloom filter room for
 * about 390 million items at 1%.
 */
export const MAX_BYTES = 512 * 1024 * 1024;

export const MAX_COUNTER = 2 ** 32 - 1;

/** RedisBloom's own limits on a new filter. A higher error rate is accepted, and lowered to this one. */
export const HIGHEST_ERROR_RATE = 0.25;
export const MAX_CAPACITY = 2 ** 30;
export const MAX_EXPANSION = 32768;
export const MAX_BUCKET_SIZE = 255;
export const MAX_KICKS = 65535;
