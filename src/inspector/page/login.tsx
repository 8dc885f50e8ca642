import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { toBytes } from './bytes.ts';
import type { Ask } from './client.ts';
import { Failure, submitting, useFocus } from './parts.tsx';

export function Login({ ask }: { ask: Ask }): VNode {
  const [failure, setFailure] = useState<string>();
  const password = useFocus<HTMLInputElement>();
  const submit = (form: HTMLFormElement): void => {
    const field = (name: string): string => toBytes(String(new FormData(form).get(name)));
    ask('logIn', { user: field('user'), password: field('password') }).catch(({ message }) => setFailure(message));
  };
  return (
    <form class="card login" onSubmit={submitting(submit)}>
      <h2>Log in</h2>
      <p>This server asks its clients for a password.</p>
      <label>
        User <input name="user" placeholder="default" autocomplete="username" />
      </label>
      <label>
        Password <input name="password" type="password" autocomplete="current-password" ref={password} />
      </label>
      <Failure text={failure} />
      <button type="submit" class="primary">
        Log in
      </button>
    </form>
  );
}
