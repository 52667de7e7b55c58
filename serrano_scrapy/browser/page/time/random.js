// The page's chance. It is seeded, so a replay repeats exactly.

import {start} from '../core/start.js';
import {hashText} from '../core/text.js';
import {wrap} from '../core/wrap.js';

let state = 0;
export const randomState = () => state;
export const seedRandom = text => state = hashText(0, text);
export const reseed = text => state = hashText(state, text);

function random32() {  // SplitMix32
  start();
  let z = state = (state + 0x9e3779b9) | 0;
  z = Math.imul(z ^ (z >>> 16), 0x21f0aaad);
  z = Math.imul(z ^ (z >>> 15), 0x735a2d97);
  return (z ^ (z >>> 15)) >>> 0;
}

Math.random = () => (random32() * 2 ** 21 + (random32() >>> 11)) / 2 ** 53;
wrap(Crypto.prototype, 'getRandomValues', (fill, self, [array]) => {
  fill.call(self, array);
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let i = 0; i < bytes.length; i++) bytes[i] = random32();
  return array;
});
wrap(Crypto.prototype, 'randomUUID', () => 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(
  /[xy]/g, digit => (digit === 'x' ? random32() % 16 : 8 + random32() % 4).toString(16)));
