/** `preset: 'resplica'`. Beside another preset, the one setting can be given directly. */
export default { testRunner: 'resplica/jest-runner' };
