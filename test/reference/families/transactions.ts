export default {
  commands: [
    'MULTI',
    'EXEC',
    'EXEC',
    'DISCARD',
    'WATCH {key}...',
    'UNWATCH',
    'SET {key} {value}',
    'GET {key}',
    'PING [{value}]',
    'ECHO {value}',
    '(PUBLISH|SPUBLISH) {member} {value}',
    (draw) => draw.words(draw.chance(0.1) ? 'NOSUCHCOMMAND [{value}...]' : 'SELECT (0|0|0|1|16|x)'),
  ],
};
