const NEEDS_CONNECTION = /^([ps]?(un)?subscribe|monitor|p?sync|replconf|client\|(reply|tracking))$/;

/** Whether the command answers more than once or not at all, which neither a promise nor an HTTP response can do. */
export function needsConnection(commandName: string): boolean {
  return NEEDS_CONNECTION.test(commandName);
}
