// Replies and commands do not pair up here, so nothing may be sent whose reply needs a tolerance. Leaving several
// topics at once, or listing them, goes in hash-table order: hence the single channel and pattern of each kind.
export default {
  solo: true,
  commands: [
    'SUBSCRIBE news...',
    'PSUBSCRIBE n*',
    'SSUBSCRIBE news',
    '(UNSUBSCRIBE|PUNSUBSCRIBE|SUNSUBSCRIBE) [(news|n*|{member})...]',
    '(UNSUBSCRIBE|PUNSUBSCRIBE|SUNSUBSCRIBE)',
    '(PUBLISH|SPUBLISH) (news|n|{member}) {value}',
    'PUBSUB (CHANNELS|SHARDCHANNELS) [{pattern}]',
    'PUBSUB (NUMSUB|SHARDNUMSUB) [(news|{member})...]',
    'PUBSUB NUMPAT',
    'PING [{value}]',
    'GET {key}',
    '(MULTI|EXEC|EXEC|RESET)',
  ],
  skip: ([name, ...topics]) =>
    /^[PS]?SUBSCRIBE$/.test(name) && topics.some((topic) => topic !== (name[0] === 'P' ? 'n*' : 'news')),
};
