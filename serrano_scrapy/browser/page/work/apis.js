// The browser's asynchronous functions, other than requests and channels, count as open work.

import {listen, real} from '../core/real.js';
import {atDocumentStart} from '../core/start.js';
import {begin, hold} from '../core/work.js';
import {wrap, wrapAccessor} from '../core/wrap.js';
import {API_PATIENCE_MS, DOUBT_PATIENCE_MS} from '../limits.js';
import {DOUBTFUL, GATES, LIKELY, SURE} from './api_table.js';

const words = text => text.split(/\s+/);

function ownerOf(name) {
  if (name.startsWith('static ')) return globalThis[name.slice('static '.length)];
  return name === 'window' ? window : globalThis[name]?.prototype;
}

// A function that has once outlasted its patience is not waited for again.
function holdCalls(owner, name, patience) {
  let isHopeless = false;
  wrap(owner, name, (method, self, args) => {
    const promise = method.apply(self, args);
    return isHopeless ? promise : hold(promise, patience, () => isHopeless = true);
  });
}

function holdAttribute(owner, name, patience) {
  const read = owner && Object.getOwnPropertyDescriptor(owner, name)?.get;
  if (!read) return;
  wrapAccessor(owner, name, 'get', self => {
    const end = begin(patience);
    real.then.call(read.call(self), end, end);
  });
}

// Until one of the callbacks that it is given is called.
function holdCallbacks(owner, name, patience) {
  wrap(owner, name, (method, self, args) => {
    const end = begin(patience);
    const ending = callback => (...results) => {
      end();
      callback?.(...results);
    };
    const [success, failure, ...rest] = args;
    try {
      return method.call(self, ending(success), name === 'toBlob' ? failure : ending(failure), ...rest);
    } catch (error) {
      end();
      throw error;
    }
  });
}

// A page may hold a lock for life, so the wait is only for the browser to have granted all that it can.
function holdLocks(locks) {
  const {query} = locks;
  wrap(locks, 'request', (request, self, args) => {
    const granted = () => query.call(self).catch(() => {});
    const task = args.pop();
    const requested = request.call(self, ...args, async lock => {
      try {
        return await task(lock);
      } finally {
        const released = begin();
        requested.catch(() => {}).then(granted).then(released);
      }
    });
    const asked = begin();
    granted().then(granted).then(asked);
    return requested.then();
  });
}

function holdListings(folder) {
  for (const name of ['keys', 'values', 'entries', Symbol.asyncIterator]) {
    wrap(folder, name, (list, self) => {
      const files = list.call(self);
      holdCalls(files, 'next');
      return files;
    });
  }
}

function holdFileReads(reader) {
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer', 'readAsBinaryString']) {
    wrap(reader, name, (read, self, args) => {
      read.apply(self, args);
      listen(self, 'loadend', begin(), {once: true});
    });
  }
}

// What the table cannot say.
const SPECIAL = {
  FileReader: holdFileReads,
  FileSystemDirectoryHandle: holdListings,
  Geolocation: owner => words('getCurrentPosition watchPosition').forEach(name => holdCallbacks(owner, name, API_PATIENCE_MS)),
  HTMLCanvasElement: owner => holdCallbacks(owner, 'toBlob'),
  LockManager: holdLocks,
};

const unwatched = new Set([SURE, LIKELY, DOUBTFUL, SPECIAL].flatMap(Object.keys));

function watch(name) {
  const owner = unwatched.delete(name) && ownerOf(name);
  if (!owner) return;
  for (const [members, patience] of [[SURE[name]], [LIKELY[name], API_PATIENCE_MS], [DOUBTFUL[name], DOUBT_PATIENCE_MS]]) {
    for (const member of members ? words(members) : []) {
      if (member.startsWith('.')) holdAttribute(owner, member.slice(1), patience); else holdCalls(owner, member, patience);
    }
  }
  SPECIAL[name]?.(owner);
}

// After all modules have run, so that what they take from the browser opens no gate.
let isWatching = false;
atDocumentStart(() => {
  if (isWatching) return;
  isWatching = true;
  const gated = new Set(Object.values(GATES).flatMap(words));
  unwatched.difference(gated).forEach(watch);
  for (const [gate, names] of Object.entries(GATES)) {
    const [owner, attribute] = words(gate);
    wrapAccessor(ownerOf(owner), attribute, 'get', () => words(names).forEach(watch));
  }
});
