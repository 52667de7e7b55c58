// A move is one load or event, with all that it sets off. This is what the modules know of the present one.

import {HORIZON_MS} from '../settings.js';

/**
 * @typedef {object} Playback Of a move that is replayed in the page.
 * @property {import('../messages.js').Take} take
 * @property {import('../messages.js').RecordedReply[]} replies Those not yet given.
 * @property {{key: string, resolve: (reply?: import('../messages.js').RecordedReply) => void}[]} waiting
 * @property {boolean} diverged
 */

export const move = {
  active: true,
  isEvent: false,  // neither a load nor the passing of real time
  firstTimerId: 0,  // timers with a lower one were set before the move
  began: 0,
  horizon: HORIZON_MS,
  activeAt: 0,  // when the page last did something that is not endless
  ticked: new Set(),  // the chains of timers that have run
  frameCost: 0,
  /** @type {number | null} The time on this clock at which the tab's documents started the move. */
  zero: null,
  checkedAt: -1,  // how many timers had run when loads and layout were last checked
  loaded: false,  // it brought scripts, styles or frames
  loadsNothing: false,  // so its first run has shown
  usedLayout: false,
  lostRequest: false,
  rejected: false,  // a request has failed in the page's eyes
  hadInput: false,
  /** @type {import('../messages.js').Press | null} */
  press: null,
  /** @type {import('../messages.js').Take | null | undefined} */
  firstTake: null,
  /** @type {(() => boolean | void) | null} Ends the event. Returns false if the input missed. */
  afterInput: null,
  /** @type {{asked: boolean, wrote: boolean, destinations: string[]} | null} Of a click that is only tried. */
  trial: null,
  /** @type {Playback | null} */
  playback: null,
};
