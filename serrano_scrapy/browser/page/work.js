// The page's open work other than timers: while there is any, the clock stands and the page is not read.

const STREAM_PATIENCE_MS = 1000;
const WORKER_PATIENCE_MS = 3000;
const BURST_GAP_MS = 30;
const MAX_BURST = 20;
const LONG_POLL_MS = 2000;
const MAX_SAME_REQUEST = 25;

const work = {
  open: 0,
  stirred: false,  // a task of the page may be queued
  frameWanted: false,  // the page waits for something that only a real animation frame delivers
  streams: false,
  workers: false,
  asked: new Map(),
  heartbeats: new Set(),
  heldPolls: [],
};
let wake = () => {};

// Counts one piece of work as open, until the returned function is called or `patience` real ms have passed.
function begin(patience, gaveUp) {
  let open = true;
  const timeout = patience === undefined ? 0 : real.setTimeout(() => { gaveUp?.(); end(); }, patience);
  const end = () => {
    if (!open) return;
    open = false;
    real.clearTimeout(timeout);
    work.open--;
    work.stirred = true;
    wake();
  };
  work.open++;
  return end;
}

// Gives a promise of its own, so that a rejection that the page ignores still counts as unhandled.
function hold(promise, patience) {
  const end = begin(patience);
  return real.then.call(promise, value => { end(); return value; }, error => { end(); throw error; });
}

const holdCalls = (owner, names) => names.forEach(
  name => wrap(owner, name, (method, self, args) => hold(method.apply(self, args))));

// Notes a request. A timer that asks for the same thing twice is a heartbeat; cache busters do not hide it.
function noteRequest(url, body) {
  const text = `${url} ${typeof body === 'string' || body instanceof URLSearchParams ? body : ''}`;
  const key = text.replace(/\b0\.\d{8,}|\b\d{10}(\d{3})?\b/g, number =>
    number < 1 || [1, 1000].some(unit => Math.abs(number * unit - clock.epoch) < 864e5) ? '' : number);
  if (!work.asked.has(key)) work.asked.set(key, {answers: 0, slow: false, timers: new Set()});
  const asked = work.asked.get(key);
  asked.timer = runningTimer && sourceOf(runningTimer) + runningTimer.delay;
  if (asked.timers.has(asked.timer)) work.heartbeats.add(asked.timer);
  if (asked.timer) asked.timers.add(asked.timer);
  return asked;
}

// A long poll, which is asked again after a slow answer, is endless and holds nothing.
function beginRequest(asked) {
  const began = real.now(), end = asked.slow ? () => {} : begin();
  return pragma => {
    // The crawler says so when a URL that only counts up gets the same answer again and again.
    if (pragma === SAME_ANSWER && asked.timer) work.heartbeats.add(asked.timer);
    asked.answers++;
    asked.slow = real.now() - began > LONG_POLL_MS;
    // Asked again at once, from the answer's own callbacks: any later request is an ordinary one.
    if (asked.slow) addTimer('timeout', () => asked.slow = false, 0, []);
    end();
  };
}

function whenAllowed(asked, send) {
  if (asked.answers >= MAX_SAME_REQUEST) work.heldPolls.push(send); else send();
}

// A 404 or 403 is often expected. It is not if the page's code throws at it, which only the crawler is sure to hear.
function noteStatus(status, url) {
  if (status < 400) return;
  tell({errorReply: url});
  begin(BURST_GAP_MS, () => tell({errorReply: null}));
}

const streamBodies = new WeakSet();
wrap(window, 'fetch', (fetch, self, args) => new real.Promise((resolve, reject) => {
  const asked = noteRequest(args[0]?.url ?? args[0], args[1]?.body);
  whenAllowed(asked, () => {
    const end = beginRequest(asked);
    real.then.call(playback ? fetchRecorded(args) : fetch.apply(window, args), response => {
      if (/event-stream/.test(response.headers.get('content-type'))) {
        streamBodies.add(response);
        work.streams = true;
        begin(BURST_GAP_MS * 5);
      }
      noteStatus(response.status, response.url);
      end(response.headers.get('pragma'));
      resolve(response);
    }, error => {
      turn.lostRequest = true;
      end();
      reject(error);
    });
  });
}));

for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'formData', 'bytes']) {
  wrap(Response.prototype, name, (read, self) => {
    if (streamBodies.has(self)) return read.call(self);
    return hold(self.ok ? read.call(self) : read.call(self).finally(() => noteStatus(self.status, self.url)));
  });
}
// Bodies arrive whole, so a read that takes long is one of an endless stream.
wrap(ReadableStreamDefaultReader.prototype, 'read', (read, self) =>
  work.streams ? read.call(self) : hold(read.call(self), STREAM_PATIENCE_MS / 4));
wrapAccessor(Response.prototype, 'body', 'get', () => begin(BURST_GAP_MS));

// A request may wait long for its turn in Scrapy. The page's own time-outs follow its clock, which stands meanwhile.
AbortSignal.timeout = delay => {
  const controller = new AbortController();
  addTimer('timeout', () => controller.abort(new DOMException('signal timed out', 'TimeoutError')), delay, []);
  return controller.signal;
};
Object.defineProperty(XMLHttpRequest.prototype, 'timeout', {value: 0, writable: true, configurable: true});

const xhrUrls = new WeakMap();
wrap(XMLHttpRequest.prototype, 'open', (open, self, args) => {
  turn.lostRequest ||= self.readyState > 0 && self.readyState < 4;
  xhrUrls.get(self)?.end?.();  // opening again cancels the request with no event
  RECORDED_XHR_PARTS.forEach(name => delete self[name]);
  xhrUrls.set(self, {method: args[0], url: args[1], sync: args.length > 2 && !args[2]});
  return open.apply(self, args);
});
wrap(XMLHttpRequest.prototype, 'send', (send, self, args) => {
  const opened = xhrUrls.get(self);
  if (!opened || opened.sync || opened.end) return send.apply(self, args);
  const asked = noteRequest(opened.url, args[0]);
  whenAllowed(asked, () => {
    if (playback) sendRecorded(self, opened); else send.apply(self, args);
    const end = opened.end = beginRequest(asked);
    listen(self, 'readystatechange', () => self.readyState > 1 && noteStatus(self.status, self.responseURL));
    listen(self, 'loadend', () => xhrUrls.get(self) === opened && end(self.getResponseHeader('pragma')));
    listen(self, 'abort', () => turn.lostRequest = true);
    listen(self, 'progress', () => /event-stream/.test(self.getResponseHeader('content-type')) && end());
  });
});

holdCalls(Blob.prototype, ['text', 'arrayBuffer', 'bytes']);
holdCalls(window, ['createImageBitmap']);
holdCalls(window.WebAssembly, ['compile', 'instantiate', 'compileStreaming', 'instantiateStreaming']);
holdCalls(window.SubtleCrypto?.prototype, ['digest', 'encrypt', 'decrypt', 'sign', 'verify', 'importKey',
  'exportKey', 'generateKey', 'deriveKey', 'deriveBits']);
holdCalls(window.CacheStorage?.prototype, ['open', 'match', 'has', 'keys', 'delete']);
holdCalls(window.Cache?.prototype, ['match', 'matchAll', 'add', 'addAll', 'put', 'keys', 'delete']);
holdCalls(window.StorageManager?.prototype, ['getDirectory', 'estimate', 'persisted']);
holdCalls(window.FileSystemDirectoryHandle?.prototype, ['getFileHandle', 'getDirectoryHandle', 'removeEntry']);
holdCalls(window.FileSystemFileHandle?.prototype, ['getFile', 'createWritable']);
holdCalls(window.FileSystemWritableFileStream?.prototype, ['write']);
holdCalls(window.CookieStore?.prototype, ['get', 'getAll', 'set', 'delete']);
for (const name of ['keys', 'values', 'entries']) {
  wrap(window.FileSystemDirectoryHandle?.prototype, name, (list, self) => {
    const files = list.call(self);
    holdCalls(files, ['next']);
    return files;
  });
}
for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer', 'readAsBinaryString']) {
  wrap(FileReader.prototype, name, (read, self, args) => {
    read.apply(self, args);
    listen(self, 'loadend', begin(), {once: true});
  });
}
wrap(window.LockManager?.prototype, 'request', (request, self, args) => hold(request.apply(self, args), BURST_GAP_MS));

// Nothing says whether a worker or a socket will answer. Wait a while, and not again for one that kept silent.
function expectAnswers(peer, patience, sender) {
  const waiting = [];
  let silent = false, burstLeft = 0;
  const expect = () => silent || waiting.push(begin(patience, () => { silent = true; waiting.shift(); }));
  let greeting = begin(patience);
  listen(peer, 'message', () => {
    if (greeting || waiting.length) burstLeft = MAX_BURST;
    if (burstLeft-- > 0) begin(BURST_GAP_MS);
    greeting?.();
    greeting = null;
    waiting.shift()?.();
  });
  for (const type of ['error', 'close']) listen(peer, type, () => [greeting, ...waiting.splice(0)].forEach(end => end?.()));
  wrap(peer, sender, (send, self, args) => { expect(); return send.apply(self, args); });
}
wrapConstructor('Worker', worker => {
  work.workers = true;
  expectAnswers(worker, WORKER_PATIENCE_MS, 'postMessage');
});
for (const [name, sender] of [['WebSocket', 'send'], ['EventSource']]) {
  wrapConstructor(name, target => {
    work.streams = true;
    const connected = begin(WORKER_PATIENCE_MS);
    for (const type of ['open', 'error']) listen(target, type, connected);
    expectAnswers(target, STREAM_PATIENCE_MS, sender);
  });
}

const stir = () => { work.stirred = true; };
wrap(MessagePort.prototype, 'postMessage', (post, self, args) => { stir(); return post.apply(self, args); });
for (const type of ['message', 'hashchange', 'popstate']) listen(window, type, stir, true);

const listened = new WeakMap();  // event target -> the types that the page listens for on it
const listenedAnywhere = new Set();
EventTarget.prototype.addEventListener = function addEventListener(type) {
  const target = this ?? window;
  if (LEAVING_EVENTS.includes(type)) listen(window, type, silenceIfRetired, true);
  listenedAnywhere.add(type);
  listened.get(target)?.add(type) ?? listened.set(target, new Set([type]));
  if (type === 'load' && target instanceof HTMLImageElement) awaitedImages.add(target);
  return real.listen.apply(target, arguments);
};
const listensFor = (target, type) => Boolean(listened.get(target)?.has(type) || target['on' + type]);
const mayHear = (element, types) => types.some(
  type => listenedAnywhere.has(type) || [window, document, ...lineOf(element)].some(target => target['on' + type]));
