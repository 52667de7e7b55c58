// The page script, and what the crawler calls in it. Imports run down this list of folders:
// moves, input, state, work, tree, time, core.

import {move} from './core/move.js';
import {start} from './core/start.js';
import {wake} from './core/work.js';
import {codeOutcome} from './input/code.js';
import {clicksPlainly, isShown, uncover} from './input/pointer.js';
import {scrollAround} from './input/scroll_to_end.js';
import {reveal} from './input/travel.js';
import {beginMove, letTimePass} from './moves/lifecycle.js';
import {pause} from './moves/pause.js';
import {prepare} from './moves/prepare.js';
import {advance, settle} from './moves/settle.js';
import {replayInPage} from './moves/shortcut.js';
import {beginTrial, endTrial, locateIfThere} from './moves/trial.js';
import {API_NAME} from './settings.js';
import {retire} from './state/navigation.js';
import {storageNewsIfUsed, writeStorage} from './state/storage.js';
import {stampForFrame} from './time/clock.js';
import {changes} from './tree/mutations.js';
import {elementAt} from './tree/paths.js';
import {follow, snapshots, takeSnapshot} from './tree/snapshots.js';
import './work/apis.js';
import './work/broadcasts.js';
import './work/channels.js';
import './work/service_workers.js';

const api = {
  prepare,
  pause,
  codeOutcome,
  settle,
  beginTrial,
  endTrial,
  advance,
  stampForFrame,

  /**
   * The event went to another frame, whose effects may reach this one.
   * @param {import('./messages.js').EventOrder} event
   */
  join(event) {
    if (event.type === 'PASS') letTimePass(event.value); else beginMove(event);
  },

  replay: async (moves, origins) => await replayInPage(moves) ? {same: true, storage: await storageNewsIfUsed(origins)} : {},

  snapshot: order => ({snapshot: takeSnapshot(order), url: location.href, version: changes.version}),

  elements: serial => snapshots.get(serial),

  // Where an element of an earlier snapshot is in a later one; -1 if it is gone.
  follow,

  plainLinks: serial => (snapshots.get(serial) ?? []).flatMap(
    (element, position) => element.matches('a[href], area[href]') && clicksPlainly(element) ? [position] : []),

  firstShown: paths => paths.map(elementAt).findIndex(element => element && isShown(element)),

  frameElement: locateIfThere,

  // Readies the way from the page's pointer to a point in one of its frames, and gives that point in this document.
  throughFrame(element, [x, y]) {
    const inPage = () => {
      const box = element.getBoundingClientRect(), style = getComputedStyle(element);
      const scale = box.width / element.offsetWidth;
      return [box.left + (element.clientLeft + parseFloat(style.paddingLeft) + x) * scale,
        box.top + (element.clientTop + parseFloat(style.paddingTop) + y) * scale];
    };
    const [left, top] = inPage();
    if (left < 0 || left >= innerWidth || top < 0 || top >= innerHeight) {
      scrollBy({left: left - innerWidth / 2, top: top - innerHeight / 2, behavior: 'instant'});
    }
    move.afterInput = uncover(element, inPage());
    return inPage();
  },

  reveal,
  scrollAround: (frame, event) => scrollAround(frame, {...event, pause}),

  // Gives the origin whose storage it has replaced, if any.
  async retire(storageOrigin, storage) {
    retire();
    wake();
    if (!storage || storageOrigin !== origin) return null;
    await writeStorage(storage);
    return origin;
  },
};

Object.defineProperty(window, API_NAME, {get: () => (start(), api)});
start();
