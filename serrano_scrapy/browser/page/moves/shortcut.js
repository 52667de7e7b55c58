// Replays a run of moves inside the page, with imitated clicks and the recorded replies.

import {journey} from '../core/journey.js';
import {move} from '../core/move.js';
import {skipFramesOfReplay} from '../work/painting.js';
import {endMove} from './lifecycle.js';
import {prepare} from './prepare.js';
import {runUntilSteady} from './steady.js';
import {outcomeOfMove} from './takes.js';

/**
 * Whether each of the moves went as it did the first time.
 * @param {import('../messages.js').RecordedMove[]} moves
 */
export async function replayInPage(moves) {
  skipFramesOfReplay();
  try {
    for (const {event, replies} of moves) {
      move.playback = {replies, waiting: [], take: event.take, diverged: false};
      const {refusal} = await prepare(event);
      if (refusal) return false;
      await runUntilSteady();
      if (journey.leaving || move.playback.diverged || replies.length) return false;
      endMove();
      if (outcomeOfMove(event.take.withDom) !== event.take.outcome) return false;
    }
    return true;
  } finally {
    move.playback = null;
  }
}
