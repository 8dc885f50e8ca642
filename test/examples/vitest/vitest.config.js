export default { test: { setupFiles: ['resplica/vitest'] } };
