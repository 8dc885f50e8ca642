import manifest from '../../package.json' with { type: 'json' };

/** The Redis that resplica answers as. Client libraries choose their commands by it. */
export const REDIS_VERSION = '8.8.0';
/** The one that `emulate valkey-9` answers as. */
export const VALKEY_VERSION = '9.1.0';
export const RESPLICA_VERSION: string = manifest.version;
