// CommonJS, because only `require` can put off loading. It is 850 kB, so it also has a chunk of its own.
exports.loadSnowball = () => require('snowball-stemmers');
