/** What only Valkey or Redis 6.2 has. Redis 8.8 refuses it all. */
export default {
  commands: [
    'SET {key} {value}',
    'DELIFEQ {key} {value}',
    'HSETEX {key} (NX|XX) [FNX|FXX] [EX 100000] FIELDS 1 {member} {value}',
    'ZADD {key} {int} {member}',
    'ZSCAN {key} 0 NOSCORES [MATCH {pattern}]',
    'BITCOUNT {key} {int}',
    'GEOSEARCH {key} BYPOLYGON 3 13 38 16 38 15 36 [ASC] [COUNT {int}]',
    'STRALGO LCS (KEYS {key} {key}|STRINGS {value} {value}) [LEN] [IDX] [MINMATCHLEN {int}] [WITHMATCHLEN]',
  ],
  solo: true,
};
