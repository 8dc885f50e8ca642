module.exports = {
  preset: 'resplica',
  // This used to say 'ioredis-mock'. The application and its tests are unchanged.
  moduleNameMapper: { '^ioredis$': 'resplica/ioredis' },
};
