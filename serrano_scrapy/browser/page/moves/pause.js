// A moment within an event, in which the page answers what has been done so far.

import {move} from '../core/move.js';
import {CAN_RUN} from '../core/real.js';
import {PAUSE_MS} from '../limits.js';
import {HORIZON_MS} from '../settings.js';
import {clock} from '../time/clock.js';
import {runUntilSteady} from './steady.js';

export async function pause() {
  if (!CAN_RUN) return;
  const end = clock.elapsed + PAUSE_MS;
  Object.assign(move, {began: clock.elapsed, horizon: PAUSE_MS});
  await runUntilSteady();
  clock.elapsed = Math.max(clock.elapsed, end);
  Object.assign(move, {began: clock.elapsed, activeAt: clock.elapsed, horizon: HORIZON_MS});
}
