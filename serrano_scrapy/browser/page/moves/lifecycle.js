// Begins and ends moves.

import {move} from '../core/move.js';
import {FRAME_MS} from '../limits.js';
import {HORIZON_MS} from '../settings.js';
import {clock, startEventAt} from '../time/clock.js';
import {reseed} from '../time/random.js';
import {delayRotations} from '../time/rotations.js';
import {forgetVacancies, markEndlessChains, timers, timing} from '../time/timers.js';
import {forgetDrift, keepDrift, updateVolatile} from '../tree/volatile.js';
import {requests} from '../work/requests.js';

/**
 * Says how far the page's date is ahead of the present.
 * @param {import('../messages.js').EventOrder} event
 */
export function beginMove({seed, present}) {
  const lead = startEventAt(present);
  reseed(seed);
  resumeMove(HORIZON_MS);
  move.isEvent = true;
  forgetVacancies();
  delayRotations();
  return lead;
}

function resumeMove(horizon) {
  Object.assign(move, {active: true, began: clock.elapsed, activeAt: clock.elapsed, horizon, frameCost: 0, zero: null});
  Object.assign(move, {loaded: false, loadsNothing: false, usedLayout: false, lostRequest: false, rejected: false, hadInput: false, press: null});
  Object.assign(move, {isEvent: false, firstTimerId: timing.lastId + 1});
  move.ticked.clear();
  clock.frameMs = FRAME_MS;
  requests.asked.clear();
  requests.heartbeats = [];
  forgetDrift();
}

// Real time has passed: parked and late timers get their share of it.
export function letTimePass(ms) {
  resumeMove(ms);
  clock.waited += ms;
  for (const timer of timers.values()) {
    timer.parked = false;
    if (timer.dueWaited <= clock.waited) timer.due = Math.min(timer.due, clock.elapsed);
  }
  requests.heldPolls.splice(0).forEach(send => send());
}

export function endMove() {
  clock.elapsed = Math.max(clock.elapsed, move.horizon < HORIZON_MS ? move.began + move.horizon : 0);
  if (move.horizon === HORIZON_MS) {
    markEndlessChains();
    keepDrift();
  }
  updateVolatile();
}
