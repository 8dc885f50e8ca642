import type { Engine, InfoFields } from '../../engine/engine.ts';

/** Each kind of listener has a fixed number, as in Redis. */
export function listenerFields({ settings }: Engine): InfoFields {
  const { bind, port, 'tls-port': tlsPort, unixsocket } = settings;
  const addresses = bind.map((address) => `,bind=${address}`).join('');
  return {
    ...(port !== 0 && { listener0: `name=tcp${addresses},port=${port}` }),
    ...(unixsocket !== '' && { listener1: `name=unix,bind=${unixsocket}` }),
    ...(tlsPort !== 0 && { listener2: `name=tls${addresses},port=${tlsPort}` }),
  };
}
