export default { test: { setupFiles: ['resplica/vitest'], globals: true, include: ['{vitest,shared}/**/*.test.*'] } };
