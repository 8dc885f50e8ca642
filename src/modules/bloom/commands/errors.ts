import { ReplyError } from '../../../util/reply-error.ts';

export const NOT_FOUND = new ReplyError('ERR not found');
