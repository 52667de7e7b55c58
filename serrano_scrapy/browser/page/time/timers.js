// The page's timers and animation frames, which run by its virtual clock.

import {real} from '../core/real.js';
import {hold, wake} from '../core/work.js';
import {wrap} from '../core/wrap.js';
import {IDLE_MS, MAX_FREE_NESTING} from '../limits.js';
import {HORIZON_MS} from '../settings.js';
import {advanceClock, clock, readClock} from './clock.js';

export const timers = new Map();
export const timing = {
  lastId: 0,
  runs: 0,
  /** @type {any} Stays set through the promise callbacks that follow it. */
  running: null,
};

// A chain is a timer with those that it set, and that they set. One that outlasts the horizon is endless.
export function addTimer(kind, callback, delay, args) {
  const chain = timing.running?.chain ?? {ticks: 0, endless: false};
  const timer = {id: ++timing.lastId, kind, callback, args, chain, delay: Math.max(delay | 0, 0)};
  // What an endless chain starts on the side, such as a render after a poll, is new work.
  if (chain.endless && !chain.sources.has(sourceOf(timer))) timer.chain = {ticks: 0, endless: false};
  timers.set(timer.id, timer);
  schedule(timer);
  return timer.id;
}

export const sourceOf = timer => timer.source ??= `${timer.kind} ${timer.callback}`;

function schedule(timer) {
  if (timer.kind === 'frame') {
    timer.due = (Math.floor(clock.elapsed / clock.frameMs) + 1) * clock.frameMs;
  } else if (timer.delay > HORIZON_MS) {
    timer.due = Infinity;  // only the real time of a WAIT brings it closer
    timer.dueWaited = clock.waited + timer.delay;
  } else {
    timer.due = clock.elapsed + Math.max(timer.delay, timer.chain.ticks > MAX_FREE_NESTING ? clock.frameMs / 4 : 0);
  }
  wake();
}

export function runTimer(timer) {
  advanceClock(timer.due);
  timer.chain.ticks++;
  timing.runs++;
  (timer.chain.sources ??= new Set()).add(sourceOf(timer));
  if (timer.kind === 'interval') schedule(timer); else timers.delete(timer.id);
  timing.running = timer;
  try {
    if (typeof timer.callback !== 'function') (0, eval)(String(timer.callback));
    else timer.callback.apply(window, timer.kind === 'frame' ? [timer.due] : timer.args);
  } catch (error) {
    reportError(error);
  }
}

const idleDeadline = () => {
  const end = clock.elapsed + IDLE_MS;
  return {didTimeout: false, timeRemaining: () => Math.max(end - readClock(), 0)};
};
const cancelTimer = id => void timers.delete(Number(id));
const after = delay => new real.Promise(resolve => addTimer('timeout', resolve, delay, []));
Object.assign(window, {
  setTimeout: (callback, delay, ...args) => addTimer('timeout', callback, delay, args),
  setInterval: (callback, delay, ...args) => addTimer('interval', callback, delay, args),
  requestAnimationFrame: callback => addTimer('frame', callback, 0),
  requestIdleCallback: callback => addTimer('timeout', callback, 1, [idleDeadline()]),
  clearTimeout: cancelTimer, clearInterval: cancelTimer, cancelAnimationFrame: cancelTimer,
  cancelIdleCallback: cancelTimer,
});
wrap(window.scheduler, 'postTask', (postTask, self, [task, options]) =>
  after(options?.delay).then(() => hold(postTask.call(self, task, {...options, delay: 0}), 0)));
wrap(window.scheduler, 'yield', () => after(0));
