// Tells whether two requests ask for the same thing. Cache busters do not hide that they do.

import {wrap, wrapConstructor} from '../core/wrap.js';
import {CACHE_BUSTER_MS, KEY_BYTES} from '../limits.js';
import {clock} from '../time/clock.js';

const bodies = new WeakMap();  // Request -> what it was given, which it shows only asynchronously

const bodyOf = (input, init) => init?.body ?? bodies.get(input);

wrapConstructor('Request', (request, [input, init]) => bodies.set(request, bodyOf(input, init)));
wrap(Request.prototype, 'clone', (clone, self) => {
  const twin = clone.call(self);
  bodies.set(twin, bodies.get(self));
  return twin;
});

function textOf(body) {
  if (typeof body === 'string' || body instanceof URLSearchParams) return String(body);
  if (body instanceof FormData) return Array.from(body, ([name, value]) => `${name}=${textOf(value)}`).join('&');
  if (body instanceof Blob) return String(body.size);
  if (ArrayBuffer.isView(body)) return new Uint8Array(body.buffer, body.byteOffset, body.byteLength).subarray(0, KEY_BYTES).toHex();
  return body instanceof ArrayBuffer ? textOf(new Uint8Array(body)) : '';
}

const isCacheBuster = number => number < 1 || [1, 1000].some(unit => Math.abs(number * unit - clock.epoch) < CACHE_BUSTER_MS);

// Takes the arguments of fetch.
export function requestKey(input, init) {
  const text = `${input?.url ?? input} ${textOf(bodyOf(input, init))}`;
  return text.replace(/\b0\.\d{8,}|\b\d{10}(\d{3})?\b/g, digits => isCacheBuster(Number(digits)) ? '' : digits);
}
