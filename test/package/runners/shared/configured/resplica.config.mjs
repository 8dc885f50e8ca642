export default {
  thread: true,
  now: new Date('2030-01-01'),
  data: { tags: new Set(['a']) },
  config: { requirepass: 'secret' },
  env: (redis) => ({ CACHE_URL: redis.url }),
};
