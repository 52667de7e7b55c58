// The page's open work other than timers: while there is any, the clock stands and the page is not read.

import {real} from './real.js';

export const work = {
  open: 0,
  stirred: false,  // a task of the page may be queued
  frameWanted: false,  // the page waits for something that only a real animation frame delivers
  graces: 0,  // of the open pieces, those that only let a moment pass
  overdue: 0,  // pieces of work that have outlasted their patience, and may still end
  converses: false,  // it has sent on a socket or a long poll
  streams: false,
  workers: false,
};

let sleeper = () => {};
export const wake = () => sleeper();
/** @returns {Promise<void>} */
export const woken = () => new real.Promise(resolve => sleeper = resolve);
export const stir = () => { work.stirred = true; };

// Counts one piece of work as open, until the returned function is called or `patience` real ms have passed.
export function begin(patience, gaveUp) {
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
export function hold(promise, patience, gaveUp) {
  let isOverdue = false;
  const ended = begin(patience, () => { isOverdue = true; work.overdue++; gaveUp?.(); });
  const end = () => { work.overdue -= Number(isOverdue); ended(); };
  return real.then.call(promise, value => { end(); return value; }, error => { end(); throw error; });
}
