// Runs the page until it is steady: no open work, and no timer left that is due within the horizon.

import {afterMicrotasks} from '../core/checkpoints.js';
import {journey} from '../core/journey.js';
import {move} from '../core/move.js';
import {listen, nextTask, real} from '../core/real.js';
import {atDocumentStart} from '../core/start.js';
import {stir, wake, woken, work} from '../core/work.js';
import {
  COARSE_AFTER_MS, COARSE_FRAME_MS, GRACE_MS, LATE_SHARE, LIVE_HORIZON_MS, MAX_FRAMES_IN_A_ROW, MAX_MESSAGES_MS,
  MIN_ENDLESS_MESSAGES, SHORT_TIMER_MS, SHORT_TIMER_SLACK,
} from '../limits.js';
import {HORIZON_MS} from '../settings.js';
import {clock} from '../time/clock.js';
import {isSameTimer, isSlow, runTimer, timers, timing} from '../time/timers.js';
import {changes, tickTargets} from '../tree/mutations.js';
import {afterRecurringTick, beforeRecurringTick, drift, isVolatile, sampleDrift} from '../tree/volatile.js';
import {needsFrame, nextFrame} from '../work/drawing.js';
import {announceImages, awaitLoads} from '../work/loads.js';
import {answerRecorded} from '../work/recorded.js';
import {requests} from '../work/requests.js';

// document.open() starts a load that may never end, so the first one counts.
let loaded = false;
const hasLoaded = () => loaded ||= document.readyState === 'complete';

atDocumentStart(() => {
  loaded = false;
  listen(document, 'readystatechange', () => { hasLoaded(); stir(); wake(); });
});

const needsRealTime = timer => timer.due > move.began + LIVE_HORIZON_MS
  && (timer.watchesChannel || timer.kind === 'interval' || timer.chain.ticks > 0);

// The first timer due, unless only endless work is left and it has had its chance.
function nextTimer() {
  const limit = move.began + move.horizon;
  let first = null, needed = move.horizon < HORIZON_MS;
  for (const timer of timers.values()) {
    if (requests.heartbeats.length) timer.parked ||= requests.heartbeats.some(beat => isSameTimer(beat, timer));
    if (timer.parked || timer.due > limit + 1 || (work.converses && needsRealTime(timer))) continue;
    if (!first || timer.due < first.due) first = timer;
    needed ||= !timer.chain.endless || !move.ticked.has(timer.chain) || timer.due <= move.activeAt + GRACE_MS;
  }
  return needed ? first : null;
}

const isRoutine = timer => timer.chain.ticks > 1 && !isSlow(timer);

// Says whether the timer only idled: it recurs, and has neither changed the page nor queued a task.
async function tick(timer) {
  const {chain} = timer, before = changes.version, wasRoutine = isRoutine(timer);
  // A very slow timer gets no second tick in which to show that it recurs.
  const recurring = chain.ticks > 0 || timer.kind === 'interval' || timer.delay > HORIZON_MS * LATE_SHARE;
  const late = recurring && timer.due - move.began >= move.horizon * LATE_SHARE && move.horizon === HORIZON_MS;
  if (late) beforeRecurringTick(); else if (drift.baseline) { sampleDrift(); drift.baseline = null; }
  if (isSlow(timer)) sampleDrift();  // what a carousel changes is told apart from the rest
  move.ticked.add(chain);
  tickTargets.clear();
  const began = real.now();
  runTimer(timer);
  if (timer.kind === 'frame') move.frameCost += real.now() - began;
  await (wasRoutine ? afterMicrotasks() : nextTask());
  const idled = wasRoutine && changes.version === before && !work.stirred && !work.open;
  if (wasRoutine && work.stirred) await nextTask();
  timing.running = null;
  if (late && changes.version !== before) afterRecurringTick(chain);
  if (isSlow(timer)) sampleDrift();
  if (!chain.endless || ![...tickTargets].every(isVolatile)) move.activeAt = clock.elapsed;
  // A heavy animation would use up the page's time at sixty frames a second.
  if (move.frameCost > COARSE_AFTER_MS) clock.frameMs = COARSE_FRAME_MS;
  return idled;
}

function mayRun(timer, now) {
  const slack = timer.delay <= SHORT_TIMER_MS ? now * SHORT_TIMER_SLACK : 0;
  return now === null || timer.due <= move.zero + now + slack + 1;
}

/**
 * Says whether anything happened, and when the `next` timer is due if that has to wait for other documents.
 * @param {() => number | null} sharedTime How far they have all come. Null if there are none.
 */
export async function runUntilSteady(sharedTime = () => null) {
  const versionAtStart = changes.version;
  let next = null, busy = false, checked = false, frames = 0, messages = 0, messagesUntil = real.now() + MAX_MESSAGES_MS;
  let idled = false;
  while (!journey.leaving && !journey.retired) {
    work.stirred = false;
    if (!idled) await nextTask();
    idled = false;
    const timer = nextTimer();
    if (journey.leaving) break;
    if (work.stirred && (messages++ < MIN_ENDLESS_MESSAGES || real.now() < messagesUntil)) {
      checked = false;
    } else if (timer?.due <= clock.elapsed) {
      checked &&= isRoutine(timer);
      idled = await tick(timer);
    } else if (work.open || !hasLoaded()) {
      if (!answerRecorded()) await woken();
      [checked, frames, messages, messagesUntil] = [false, 0, 0, real.now() + MAX_MESSAGES_MS];
      move.activeAt = clock.elapsed;
    } else if (!checked) {
      // Loads and layout are checked after new work and at the end, not at each tick of a recurring timer.
      const loading = !move.loadsNothing && await awaitLoads();
      move.loaded ||= loading;
      if (loading || announceImages()) continue;
      checked = !(needsFrame() && frames++ < MAX_FRAMES_IN_A_ROW);
      work.frameWanted = false;
      if (!checked) await nextFrame();
      move.checkedAt = timing.runs;
      continue;
    } else if (timer && mayRun(timer, sharedTime())) {
      checked = isRoutine(timer);
      idled = await tick(timer);
    } else if (move.checkedAt !== timing.runs) {
      checked = false;
      continue;
    } else {
      next = timer && timer.due - move.zero;
      break;
    }
    busy = true;
  }
  return {busy: busy || changes.version !== versionAtStart, next};
}
