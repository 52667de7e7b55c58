// The page's time and chance. Both are virtual, so a timer costs no waiting and a replay repeats exactly.

const real = {
  requestFrame: requestAnimationFrame.bind(window), postTask: scheduler.postTask.bind(scheduler),
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  observe: IntersectionObserver.prototype.observe,
  now: performance.now.bind(performance),
  listen: EventTarget.prototype.addEventListener,
  post: MessagePort.prototype.postMessage,
  then: Promise.prototype.then,
  fetch: window.fetch.bind(window),
  openXhr: XMLHttpRequest.prototype.open,
  sendXhr: XMLHttpRequest.prototype.send,
  Date, Promise, MutationObserver, IntersectionObserver,
};
const listen = (target, type, listener, options) => real.listen.call(target, type, listener, options);

// Replaces a method, and keeps its name and native look.
function wrap(owner, name, call) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], {apply: call});
}

function wrapConstructor(name, made) {
  if (!window[name]) return;
  window[name] = new Proxy(window[name], {
    construct(target, args, newTarget) {
      const instance = Reflect.construct(target, args, newTarget);
      made(instance);
      return instance;
    },
  });
}

function wrapAccessor(owner, name, kind, used) {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor) return;
  const access = descriptor[kind];
  descriptor[kind] = function (value) {
    used(this);
    return access.call(this, value);
  };
  Object.defineProperty(owner, name, descriptor);
}

// In a sandboxed frame that may not run scripts, no listener or task of ours runs either.
const CAN_RUN = !matchMedia('(scripting: none)').matches;
const FRAME_MS = 16;
const clock = {epoch: 0, elapsed: 0, waited: 0, frameMs: FRAME_MS};
const timers = new Map();
let lastTimerId = 0;
let runningTimer = null;  // stays set through the promise callbacks that follow it
let lastTimerRun = 0;
let randomState = 0;

function hashText(hash, text) {  // FNV-1a
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
  return hash;
}

const reseed = text => randomState = hashText(randomState, text);

function random32() {  // SplitMix32
  start();
  let z = randomState = (randomState + 0x9e3779b9) | 0;
  z = Math.imul(z ^ (z >>> 16), 0x21f0aaad);
  z = Math.imul(z ^ (z >>> 15), 0x735a2d97);
  return (z ^ (z >>> 15)) >>> 0;
}

// The stamp comes as a header of the document, so it is there before the page's first script.
function startClock() {
  const timings = performance.getEntriesByType('navigation')[0]?.serverTiming ?? [];
  const stamp = timings.findLast(timing => timing.name === 'serrano')?.description ?? '';
  clock.epoch = parseInt(stamp) || real.Date.now();
  randomState = 0;
  reseed(stamp || String(clock.epoch));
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

// Each reading takes a little time, so that a loop that watches the clock ends.
function readClock() {
  start();
  return clock.elapsed += 0.005;
}
const dateNow = () => Math.floor(readClock()) + clock.epoch;
real.Date.now = dateNow;
window.Date = real.Date.prototype.constructor = new Proxy(real.Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [dateNow()], newTarget),
  apply: target => new target(dateNow()).toString(),
});
performance.now = readClock;
Object.defineProperty(Event.prototype, 'timeStamp', {get: readClock, configurable: true, enumerable: true});

// A chain is a timer with those that it set, and that they set. One that outlasts the horizon is endless.
function addTimer(kind, callback, delay, args) {
  const chain = runningTimer?.chain ?? {ticks: 0, endless: false};
  const timer = {id: ++lastTimerId, kind, callback, args, chain, delay: Math.max(delay | 0, 0)};
  // What an endless chain starts on the side, such as a render after a poll, is new work.
  if (chain.endless && !chain.sources.has(sourceOf(timer))) timer.chain = {ticks: 0, endless: false};
  timers.set(timer.id, timer);
  schedule(timer);
  return timer.id;
}

const sourceOf = timer => timer.source ??= `${timer.kind} ${timer.callback}`;

function schedule(timer) {
  if (timer.kind === 'frame') {
    timer.due = (Math.floor(clock.elapsed / clock.frameMs) + 1) * clock.frameMs;
  } else if (timer.delay > HORIZON_MS) {
    timer.due = Infinity;  // only the real time of a WAIT brings it closer
    timer.dueWaited = clock.waited + timer.delay;
  } else {
    timer.due = clock.elapsed + Math.max(timer.delay, timer.chain.ticks > 4 ? clock.frameMs / 4 : 0);
  }
  wake();
}

function runTimer(timer) {
  clock.elapsed = Math.max(clock.elapsed, timer.due);
  timer.chain.ticks++;
  lastTimerRun++;
  (timer.chain.sources ??= new Set()).add(sourceOf(timer));
  if (timer.kind === 'interval') schedule(timer); else timers.delete(timer.id);
  runningTimer = timer;
  try {
    if (typeof timer.callback !== 'function') (0, eval)(String(timer.callback));
    else timer.callback.apply(window, timer.kind === 'frame' ? [timer.due] : timer.args);
  } catch (error) {
    reportError(error);
  }
}

const IDLE_DEADLINE = () => {
  const end = clock.elapsed + 50;
  return {didTimeout: false, timeRemaining: () => Math.max(end - readClock(), 0)};
};
const cancelTimer = id => void timers.delete(Number(id));
const after = delay => new real.Promise(resolve => addTimer('timeout', resolve, delay, []));
Object.assign(window, {
  setTimeout: (callback, delay, ...args) => addTimer('timeout', callback, delay, args),
  setInterval: (callback, delay, ...args) => addTimer('interval', callback, delay, args),
  requestAnimationFrame: callback => addTimer('frame', callback, 0),
  requestIdleCallback: callback => addTimer('timeout', callback, 1, [IDLE_DEADLINE()]),
  clearTimeout: cancelTimer, clearInterval: cancelTimer, cancelAnimationFrame: cancelTimer,
  cancelIdleCallback: cancelTimer,
});
wrap(window.scheduler, 'postTask', (postTask, self, [task, options]) =>
  after(options?.delay).then(() => hold(postTask.call(self, task, {...options, delay: 0}), 0)));
wrap(window.scheduler, 'yield', () => after(0));
