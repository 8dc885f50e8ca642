export { Controls } from './controls.ts';
export { Follower } from './follower.ts';
