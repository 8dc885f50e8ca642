export function loadSpawn(): typeof import('cross-spawn');
