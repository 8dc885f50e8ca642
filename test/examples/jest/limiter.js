const COUNT = `
  local count = redis.call('INCR', KEYS[1])
  if count == 1 then redis.call('EXPIRE', KEYS[1], 60) end
  return count`;

/** Lets a user in twice a minute. */
exports.admit = async (client, user) => (await client.eval(COUNT, 1, `visits:${user}`)) <= 2;
