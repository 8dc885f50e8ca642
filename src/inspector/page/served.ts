/** The script of the page that a server serves. Its URL holds the secret, so a relative one does too. */
import type { Transport } from '../transport.ts';
import { mount } from './mount.tsx';

const overHttp: Transport = async (request) => {
  const response = await fetch('api', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(request),
    keepalive: request.method === 'leave',
  });
  return response.json();
};

mount(document.body.appendChild(document.createElement('div')), { transport: overHttp });
