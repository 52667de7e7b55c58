// The page's timers and animation frames, which run by its virtual clock.

import {real} from '../core/real.js';
import {begin, wake} from '../core/work.js';
import {wrap} from '../core/wrap.js';
import {IDLE_MS, MAX_FREE_NESTING, MIN_POLL_MS, SLOW_TIMER_MS} from '../limits.js';
import {HORIZON_MS} from '../settings.js';
import {advanceClock, clock, readClock} from './clock.js';

/**
 * @typedef {object} Chain A timer with those that it set, and that they set.
 * @property {number} ticks
 * @property {Set<string>} sources Of the timers that have run.
 * @property {boolean} endless It has outlasted the horizon.
 * @property {WeakSet<Node> | null} targets What it has changed, since a slow timer of it has run.
 * @property {boolean} steered See rotations.js.
 *
 * @typedef {object} Timer
 * @property {number} id
 * @property {'timeout' | 'interval' | 'frame'} kind
 * @property {Function | string} callback
 * @property {unknown[]} args
 * @property {number} delay
 * @property {Chain} chain
 * @property {number} [due]
 * @property {number} [dueWaited] The real time of WAITs after which it is due.
 * @property {boolean} [parked] It polls, and only a WAIT lets it go on.
 * @property {boolean} [watchesChannel] It was set along with a message, and may be a time-out for the next.
 * @property {string} [source]
 * @property {Error} [site] Where it was set.
 */

/** @type {Map<number, Timer>} */
export const timers = new Map();
export const timing = {
  lastId: 0,
  runs: 0,
  notesAllSites: false,  // a short timer has turned out to poll
  /** @type {Timer | null} Stays set through the promise callbacks that follow it. */
  running: null,
};

// Pages often set a timer anew from elsewhere: at a click, or when a transition ends. It then continues the chain.
/** @type {Map<string, Chain>} By the source of a timer that has run or been cancelled. */
const vacancies = new Map();

/** @returns {Chain} */
const newChain = () => ({ticks: 0, sources: new Set(), endless: false, targets: null, steered: false});

/** @param {Timer} timer */
export const isSlow = timer => timer.delay > SLOW_TIMER_MS && timer.delay <= HORIZON_MS;

/**
 * What the timer does, as far as its callback tells. Bound functions and those of promises all print alike.
 * @param {Timer} timer
 */
export function sourceOf(timer) {
  if (timer.source === undefined) {
    const {kind, callback, delay} = timer, text = String(callback);
    timer.source = text.endsWith('[native code] }') ? `${kind} ${Object(callback).name} ${delay}` : `${kind} ${text}`;
  }
  return timer.source;
}

/**
 * Whether one piece of the page's code set both. Libraries wrap all callbacks in one function, so the stack decides.
 * @param {Timer} one
 * @param {Timer} other
 */
export function isSameTimer(one, other) {
  return one.delay === other.delay && sourceOf(one) === sourceOf(other) && String(one.site?.stack) === String(other.site?.stack);
}

/** @param {Timer} timer */
function chainFor(timer) {
  const vacant = vacancies.size && vacancies.get(sourceOf(timer));
  if (vacant && (isSlow(timer) || timer.kind !== 'timeout')) {
    vacancies.delete(sourceOf(timer));
    return vacant;
  }
  const chain = timing.running?.chain;
  // What an endless chain starts on the side, such as a render after a poll, is new work.
  return !chain || (chain.endless && !chain.sources.has(sourceOf(timer))) ? newChain() : chain;
}

/** @param {Timer} timer */
function remove(timer) {
  timers.delete(timer.id);
  if (isSlow(timer) || (timer.chain.endless && timer.kind !== 'timeout')) vacancies.set(sourceOf(timer), timer.chain);
}

export function forgetVacancies() {
  for (const [source, chain] of vacancies) if (!chain.endless) vacancies.delete(source);
}

/** @param {Timer['kind']} kind */
export function addTimer(kind, callback, delay, args = []) {
  /** @type {Timer} */
  const timer = {id: ++timing.lastId, kind, callback, args, chain: null, delay: Math.max(delay | 0, 0)};
  timer.chain = chainFor(timer);
  if (timer.delay >= MIN_POLL_MS || timing.notesAllSites) timer.site = new real.Error();
  timers.set(timer.id, timer);
  schedule(timer);
  return timer.id;
}

/** @param {Timer} timer */
export function schedule(timer) {
  if (timer.kind === 'frame') {
    timer.due = (Math.floor(clock.elapsed / clock.frameMs) + 1) * clock.frameMs;
  } else if (timer.delay > HORIZON_MS || (timer.chain.steered && isSlow(timer))) {
    timer.due = Infinity;  // only the real time of a WAIT brings it closer
    timer.dueWaited = clock.waited + timer.delay;
  } else {
    timer.due = clock.elapsed + Math.max(timer.delay, timer.chain.ticks > MAX_FREE_NESTING ? clock.frameMs / 4 : 0);
    timer.dueWaited = Infinity;
  }
  wake();
}

/** @param {Timer} timer */
export function runTimer(timer) {
  const {chain} = timer;
  advanceClock(timer.due);
  chain.ticks++;
  timing.runs++;
  chain.sources.add(sourceOf(timer));
  if (isSlow(timer)) {
    chain.targets ??= new WeakSet();
    chain.steered = false;
  }
  if (timer.kind === 'interval') schedule(timer); else remove(timer);
  timing.running = timer;
  try {
    if (typeof timer.callback !== 'function') (0, eval)(String(timer.callback));
    else timer.callback.apply(window, timer.kind === 'frame' ? [timer.due] : timer.args);
  } catch (error) {
    reportError(error);
  }
}

// At the horizon, a chain that has begun to repeat itself and has a timer left is endless.
export function markEndlessChains() {
  for (const timer of timers.values()) {
    const {chain} = timer;
    if (timer.due < Infinity && (chain.ticks > 1 || chain.sources.has(sourceOf(timer)))) chain.endless = true;
  }
}

const idleDeadline = () => {
  const end = clock.elapsed + IDLE_MS;
  return {didTimeout: false, timeRemaining: () => Math.max(end - readClock(), 0)};
};

function cancelTimer(id) {
  const timer = timers.get(Number(id));
  if (timer) remove(timer);
}

const after = delay => new real.Promise(resolve => addTimer('timeout', resolve, delay));
Object.assign(window, {
  setTimeout: (callback, delay, ...args) => addTimer('timeout', callback, delay, args),
  setInterval: (callback, delay, ...args) => addTimer('interval', callback, delay, args),
  requestAnimationFrame: callback => addTimer('frame', callback, 0),
  requestIdleCallback: callback => addTimer('timeout', callback, 1, [idleDeadline()]),
  clearTimeout: cancelTimer, clearInterval: cancelTimer, cancelAnimationFrame: cancelTimer,
  cancelIdleCallback: cancelTimer,
});
wrap(window.scheduler, 'postTask', (postTask, self, [task, options]) => after(options?.delay).then(() => {
  const started = begin();  // once it runs, it may well wait for the clock
  return postTask.call(self, () => (started(), task()), {...options, delay: 0}).finally(started);
}));
wrap(window.scheduler, 'yield', () => after(0));
