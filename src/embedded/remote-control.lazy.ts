export { RemoteControl } from './remote-control.ts';
