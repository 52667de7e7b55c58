// Runs the document as far as it can go, and reports to the crawler.

import {journey} from '../core/journey.js';
import {move} from '../core/move.js';
import {CAN_RUN} from '../core/real.js';
import {isWeb} from '../core/text.js';
import {work} from '../core/work.js';
import {storageNewsIfUsed} from '../state/storage.js';
import {advanceClock, dateIsFarAhead} from '../time/clock.js';
import {changes, hasFrames} from '../tree/mutations.js';
import {takeSnapshot} from '../tree/snapshots.js';
import {channelNews} from '../work/channel.js';
import {hasPausedPolls} from '../work/requests.js';
import {endMove} from './lifecycle.js';
import {repeatNews} from './prepare.js';
import {runUntilSteady} from './steady.js';
import {takeOfMove} from './takes.js';

function takeJourney() {
  const {leaving, elsewhere, windows, refused, download} = journey;
  Object.assign(journey, {elsewhere: false, windows: 0, refused: null, download: null});
  return {leaving, elsewhere, windows, refused, download};
}

// A new frame holds an empty document until its own has come.
const isPlaceholder = () => location.href === 'about:blank' && isWeb(Reflect.get(window.frameElement ?? {}, 'src'));

// The tab's other documents have reached this time.
export function advance(now) {
  if (move.zero !== null) advanceClock(move.zero + now);
}

/**
 * @param {import('../messages.js').SettleOrder} order
 * @returns {Promise<import('../messages.js').News>}
 */
export async function settle({origins, stay, snapshot, take, framed, now}) {
  const ended = move.afterInput?.();
  move.afterInput = null;
  if (ended === false) return {missed: true};
  if (stay) journey.leaving = false;
  else if (isPlaceholder()) return {leaving: true};
  move.active = true;
  move.zero ??= move.began - now;
  // The crawler leaves an opener for its pop-up, and would not come back for its timers.
  const sharedTime = () => (framed || hasFrames()) && !journey.isOpener ? now : null;
  const {busy, next} = CAN_RUN ? await runUntilSteady(sharedTime) : {busy: false, next: null};
  /** @type {import('../messages.js').News} */
  const news = {busy, ...takeJourney()};
  if (news.leaving || window.closed) return {...news, closed: window.closed};
  if (next !== null) return {...news, next, workers: work.workers};
  endMove();
  move.active = window.length > 0 || journey.isOpener;  // another document may yet send this one away
  news.storage = await storageNewsIfUsed(origins);
  news.repeat = repeatNews();
  const skipped = Boolean(snapshot?.lazily && news.repeat?.again);
  if (snapshot && !skipped && snapshot.known !== changes.version) news.snapshot = takeSnapshot(snapshot);
  if (take && CAN_RUN) news.take = takeOfMove(move.firstTake?.withDom ?? !skipped);
  Object.assign(news, channelNews(), {paused: hasPausedPolls(), rejected: move.rejected, farAhead: dateIsFarAhead()});
  return {...news, url: location.href, version: changes.version, workers: work.workers, loaded: move.loaded};
}
