// Reads of a ReadableStream. One that is fed by a body which has come whole is sure to end, however busy the machine.

import {hold, work} from '../core/work.js';
import {wrap} from '../core/wrap.js';
import {API_PATIENCE_MS, READ_PATIENCE_MS} from '../limits.js';

const whole = new WeakSet();  // such streams, and their readers

export function expectEnd(stream) {
  if (stream) whole.add(stream);
  return stream;
}

function holdRead(source, reading) {
  if (whole.has(source)) return hold(reading, API_PATIENCE_MS);
  return work.streams ? reading : hold(reading, READ_PATIENCE_MS);
}

wrap(Blob.prototype, 'stream', (stream, self) => expectEnd(stream.call(self)));
for (const name of ['getReader', 'tee']) {
  wrap(ReadableStream.prototype, name, (derive, self, args) => {
    const derived = derive.apply(self, args);
    if (whole.has(self)) [derived].flat().forEach(expectEnd);
    return derived;
  });
}
wrap(ReadableStream.prototype, 'pipeThrough', (pipe, self, args) => {
  const piped = pipe.apply(self, args);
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
