import { Config } from '../config/config.ts';
import { Server } from '../server.ts';

const words = process.argv.slice(2);
const pairs = words.flatMap((word, i) => (word.startsWith('--') ? [[word.slice(2), words[i + 1]]] : []));
void new Server(new Config(Object.fromEntries(pairs), { file: undefined, lines: [] })).start();
