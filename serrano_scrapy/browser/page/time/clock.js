// The page's time. It is virtual, so a timer costs no waiting and a replay repeats exactly.

import {real} from '../core/real.js';
import {atDocumentStart, start} from '../core/start.js';
import {work} from '../core/work.js';
import {EVENT_GRID_MS, FAR_AHEAD_MS, FRAME_MS, MAX_LEAP_MS, READING_MS, THINKING_MS} from '../limits.js';
import {API_NAME} from '../settings.js';
import {bequeathSeed, seedRandom} from './random.js';

// The date is epoch + elapsed. Only `elapsed` drives the timers.
export const clock = {epoch: 0, elapsed: 0, waited: 0, frameMs: FRAME_MS};
let lastDateRead = 0;
let isFarAhead = false;
let dateOfLoad = 0;

// Also in a crawl whose events are not given the present.
export const dateIsFarAhead = () => lastDateRead - dateOfLoad - real.now() > FAR_AHEAD_MS;

// The stamp comes as a header of the document, so it is there before the page's first script.
function ownStamp() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  return load?.serverTiming.findLast(timing => timing.name === 'serrano')?.description;
}

// A frame that is made by script or from srcdoc has no headers.
function inheritedStamp() {
  try {
    return window === top ? undefined : parent[API_NAME].stampForFrame();
  } catch {
    return undefined;  // the parent is of another origin
  }
}

export const stampForFrame = () => `${Math.floor(clock.epoch + clock.elapsed)} ${bequeathSeed()}`;

atDocumentStart(() => {
  const stamp = ownStamp() || inheritedStamp();
  clock.epoch = dateOfLoad = parseInt(stamp) || real.dateNow();
  seedRandom(stamp);
});

const onGrid = time => Math.ceil(time / EVENT_GRID_MS) * EVENT_GRID_MS;

/**
 * Moves the clock to the start of an event. The date becomes the present, unless the page has read a later one:
 * it must see neither time go back nor two events at once. Says how far the date is ahead then.
 * @param {number | null} present
 */
export function startEventAt(present) {
  const pause = work.converses ? EVENT_GRID_MS : THINKING_MS;
  clock.elapsed = onGrid(clock.elapsed) + pause;
  isFarAhead = false;
  if (!present) return 0;
  const lead = Math.max(onGrid(lastDateRead) + pause - present, 0);
  clock.epoch = present + lead - clock.elapsed;
  isFarAhead = lead > FAR_AHEAD_MS;
  return lead;
}

/** @param {number} time */
export function advanceClock(time) {
  const leap = time - clock.elapsed;
  if (leap > 0) clock.elapsed = time;
  if (isFarAhead && leap > MAX_LEAP_MS) clock.epoch -= Math.floor(leap - MAX_LEAP_MS);
}

export function readClock() {
  start();
  return clock.elapsed += READING_MS;
}
const dateNow = () => lastDateRead = Math.floor(readClock()) + clock.epoch;
real.Date.now = dateNow;
window.Date = real.Date.prototype.constructor = new Proxy(real.Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [dateNow()], newTarget),
  apply: target => new target(dateNow()).toString(),
});
performance.now = readClock;
Object.defineProperty(Event.prototype, 'timeStamp', {get: readClock, configurable: true, enumerable: true});
Object.defineProperty(performance, 'timeOrigin', {get: () => dateNow() - Math.floor(clock.elapsed), configurable: true});
