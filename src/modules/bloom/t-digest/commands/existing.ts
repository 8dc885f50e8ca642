import type { Call } from '../../../../engine/call.ts';
import type { Lookup } from '../../../../store/database.ts';
import type { Slice } from '../../../../util/bytes/slice.ts';
import { ReplyError } from '../../../../util/reply-error.ts';
import { TDigest, type TDigestView } from '../t-digest.ts';

export const NO_KEY = new ReplyError('ERR T-Digest: key does not exist');

export function existing({ db }: Call, key: Slice, lookup?: Lookup): TDigestView {
  const digest = db.read(key, TDigest, lookup);
  if (digest === undefined) throw NO_KEY;
  return digest;
}
