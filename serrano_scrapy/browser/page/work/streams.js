// Reads of a ReadableStream. One that is fed by a body which has come whole is sure to end, however busy the machine.

import {real} from '../core/real.js';
import {hold, work} from '../core/work.js';
import {wrap, wrapConstructor} from '../core/wrap.js';
import {API_PATIENCE_MS, READ_PATIENCE_MS, STREAM_PATIENCE_MS} from '../limits.js';
import {Channel} from './channel.js';

const whole = new WeakSet();  // such streams, and their readers

// The page feeds these itself, from work that is waited for anyway. It may leave them open for ever.
const own = new WeakSet();
wrapConstructor('ReadableStream', stream => own.add(stream));

export function expectEnd(stream) {
  if (stream) whole.add(stream);
  return stream;
}

const channels = new WeakMap();  // of the bodies that stay open, and of what is made from them

export function expectMessages(stream, url) {
  if (!stream) return;
  channels.set(stream, new Channel('stream', url, STREAM_PATIENCE_MS));
  channels.get(stream).expect();
}

export const noteEnd = stream => channels.get(stream)?.close();

const inherit = (source, derived) => channels.has(source) && channels.set(derived, channels.get(source));

function holdRead(source, reading) {
  const channel = channels.get(source);
  if (channel) real.then.call(reading, ({done}) => done ? channel.close() : channel.heard(), () => channel.close());
  if (whole.has(source)) return hold(reading, API_PATIENCE_MS);
  return work.streams || own.has(source) ? reading : hold(reading, READ_PATIENCE_MS);
}

wrap(Blob.prototype, 'stream', (stream, self) => expectEnd(stream.call(self)));
for (const name of ['getReader', 'tee']) {
  wrap(ReadableStream.prototype, name, (derive, self, args) => {
    const derived = derive.apply(self, args);
    if (whole.has(self)) [derived].flat().forEach(expectEnd);
    if (own.has(self)) [derived].flat().forEach(each => own.add(each));
    [derived].flat().forEach(each => inherit(self, each));
    return derived;
  });
}
wrap(ReadableStream.prototype, 'pipeThrough', (pipe, self, args) => {
  const piped = pipe.apply(self, args);
  inherit(self, piped);
  // A transform of the page's own may wait for its clock.
  return whole.has(self) && /^(TextDecoder|Compression|Decompression)Stream$/.test(args[0][Symbol.toStringTag]) ? expectEnd(piped) : piped;
});
wrap(ReadableStream.prototype, 'pipeTo', (pipe, self, args) => hold(pipe.apply(self, args), READ_PATIENCE_MS));
for (const name of ['values', Symbol.asyncIterator]) {
  wrap(ReadableStream.prototype, name, (iterate, self, args) => {
    const pieces = iterate.apply(self, args);
    wrap(pieces, 'next', next => holdRead(self, next.call(pieces)));
    return pieces;
  });
}
for (const reader of [ReadableStreamDefaultReader, ReadableStreamBYOBReader]) {
  wrap(reader.prototype, 'read', (read, self, args) => holdRead(self, read.apply(self, args)));
}
