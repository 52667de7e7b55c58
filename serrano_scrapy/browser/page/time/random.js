// The page's chance. It is seeded, so a replay repeats exactly.

import {start} from '../core/start.js';
import {wrap} from '../core/wrap.js';
import {CipherStream, SplitMixStream} from './generators.js';

const SHORT_STAMP = /^\d+ [\da-f]{8}$/;
const fillForReal = crypto.getRandomValues.bind(crypto);

/** @type {CipherStream | SplitMixStream} */
let stream = null;

export const randomState = () => stream.state;
export const reseed = text => stream.seed(text);
export const bequeathSeed = () => stream.bequeath();

/** @param {string} [stamp] Without one, the document's numbers cannot be drawn again. */
export function seedRandom(stamp = fillForReal(new Uint32Array(8)).join()) {
  stream = SHORT_STAMP.test(stamp) ? new SplitMixStream() : new CipherStream();
  stream.seed(stamp);
}

function random32() {
  start();
  return stream.next();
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
