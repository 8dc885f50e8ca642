module.exports = { preset: 'ts-jest', testRunner: 'resplica/jest-runner', roots: ['jest', 'shared'] };
