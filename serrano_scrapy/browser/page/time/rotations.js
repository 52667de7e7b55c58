// Carousels and their like: endless chains of slow timers that change the page.
// Once an event changes the same elements, the script steers the carousel, and it no longer moves by itself.

import {move} from '../core/move.js';
import {GRACE_MS} from '../limits.js';
import {clock} from './clock.js';
import {isSlow, schedule, timers, timing} from './timers.js';

/** @type {Set<import('./timers.js').Chain>} */
export const rotations = new Set();

const slowTimersOf = chain => timers.values().filter(timer => timer.chain === chain && isSlow(timer));

// The event's own effects come first, since they tell whether it steers.
export function delayRotations() {
  for (const chain of rotations) {
    for (const timer of slowTimersOf(chain)) {
      if (chain.steered) schedule(timer); else timer.due = Math.max(timer.due, clock.elapsed + GRACE_MS);
    }
  }
}

/** @param {MutationRecord[]} records */
export function attributeChanges(records) {
  const running = timing.running?.chain;
  if (!running?.targets && !rotations.size) return;
  const targets = records.map(({type, target}) => type === 'characterData' ? target.parentNode ?? target : target);
  if (running?.targets) targets.forEach(target => running.targets.add(target));
  if (running?.endless || !move.isEvent) return;
  for (const chain of rotations) {
    // After a tick of its own, the changes may be its late effects.
    if (chain.steered || move.ticked.has(chain) || !targets.some(target => chain.targets.has(target))) continue;
    chain.steered = true;
    slowTimersOf(chain).forEach(schedule);
  }
}
