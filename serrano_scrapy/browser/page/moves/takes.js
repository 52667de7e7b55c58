// What a move leaves for its replays in the page.

import {move} from '../core/move.js';
import {hashText} from '../core/text.js';
import {work} from '../core/work.js';
import {readsFocus} from '../input/pointer.js';
import {randomState} from '../time/random.js';
import {shadowRoots} from '../tree/mutations.js';
import {codeTraits} from '../work/loads.js';
import {requests} from '../work/requests.js';

// Replays of one move that agree in this are taken to agree in all.
export function outcomeOfMove(withDom) {
  const root = document.documentElement;
  // A password could be guessed from the hash.
  if (!root || window.length || work.streams || work.workers || root.querySelector('input[type=password i]')) return null;
  const parts = [location.href, randomState(), ...[...requests.asked.keys()].sort()];
  if (withDom) parts.push(root.getHTML({shadowRoots: [...shadowRoots]}));
  return hashText(0, parts.join('\n'));
}

/**
 * What it takes to make the move that has just ended again, and to check that it went the same way.
 * @returns {import('../messages.js').Take | null}
 */
export function takeOfMove(withDom) {
  const outcome = outcomeOfMove(withDom);
  const imitable = !codeTraits.has('tells-input') && !move.loaded && !move.lostRequest && (!move.hadInput || Boolean(move.press));
  return outcome === null ? null : {outcome, withDom, imitable, readsFocus: readsFocus(), press: move.press, layout: move.usedLayout};
}
