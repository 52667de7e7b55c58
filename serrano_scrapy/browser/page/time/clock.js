// The page's time. It is virtual, so a timer costs no waiting and a replay repeats exactly.

import {real} from '../core/real.js';
import {atDocumentStart, start} from '../core/start.js';
import {FRAME_MS, READING_MS} from '../limits.js';
import {seedRandom} from './random.js';

export const clock = {epoch: 0, elapsed: 0, waited: 0, frameMs: FRAME_MS};
// The stamp comes as a header of the document, so it is there before the page's first script.
atDocumentStart(() => {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  const timings = load?.serverTiming ?? [];
  const stamp = timings.findLast(timing => timing.name === 'serrano')?.description ?? '';
  clock.epoch = parseInt(stamp) || real.Date.now();
  seedRandom(stamp || String(clock.epoch));
});

export function readClock() {
  start();
  return clock.elapsed += READING_MS;
}
const dateNow = () => Math.floor(readClock()) + clock.epoch;
real.Date.now = dateNow;
window.Date = real.Date.prototype.constructor = new Proxy(real.Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [dateNow()], newTarget),
  apply: target => new target(dateNow()).toString(),
});
performance.now = readClock;
Object.defineProperty(Event.prototype, 'timeStamp', {get: readClock, configurable: true, enumerable: true});
