// CommonJS, because only `require` can put off loading until a word needs the package.
exports.loadPorter2 = () => require('porter2');
exports.loadDoubleMetaphone = () => require('double-metaphone');
