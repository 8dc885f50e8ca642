import manifest from '../../package.json' with { type: 'json' };

/** The Redis that resplica answers as. Client libraries choose their commands by it. */
export const REDIS_VERSION = '8.8.0';
export const RESPLICA_VERSION: string = manifest.version;
