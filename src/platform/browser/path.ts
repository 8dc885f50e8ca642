export { basename, dirname, join, resolve } from 'pathe';
