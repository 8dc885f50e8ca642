export { loadSnowball } from './snowball.cjs';
