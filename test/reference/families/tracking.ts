// Pushes come between the replies, so nothing may be sent whose reply needs a tolerance.
export default {
  solo: true,
  commands: [
    'CLIENT TRACKING (ON|ON|ON|OFF) [NOLOOP] [OPTIN|OPTOUT|REDIRECT 999999]',
    'CLIENT TRACKING ON [OPTIN] [OPTOUT] [PREFIX {member}]',
    'CLIENT CACHING (YES|NO)',
    'CLIENT (GETREDIR|TRACKINGINFO)',
    'GET {key}',
    'MGET {key}...',
    '(EXISTS|TYPE|STRLEN) {key}',
    'SET {key} {value}',
    'MSET ({key} {value})...',
    '(DEL|GETDEL|INCR|PERSIST) {key}',
    'RENAME {key} {key}',
    '(MULTI|EXEC|EXEC|FLUSHDB ASYNC)',
  ],
  // Redis finishes a SYNC flush in another thread, so its reply comes after the invalidation.
  skip: ([name, mode]) => name === 'FLUSHDB' && mode === undefined,
};
