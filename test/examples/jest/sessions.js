const Redis = require('ioredis');

// Under the alias, this address is never used.
const client = new Redis('rediss://app:secret@sessions.invalid:6380');

exports.logIn = (token, user) => client.multi().hset(`session:${token}`, user).expire(`session:${token}`, 3600).exec();
exports.nameOf = (token) => client.hget(`session:${token}`, 'name');
