// CommonJS, because only `require` can put off loading: a server that never talks to another does not pay for it.
exports.loadReplyParser = () => require('redis-parser');
