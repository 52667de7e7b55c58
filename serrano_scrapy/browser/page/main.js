// The page script, and what the crawler calls in it. Imports run down this list of folders:
// moves, input, state, work, tree, time, core.

import {journey} from './core/journey.js';
import {move} from './core/move.js';
import {CAN_RUN} from './core/real.js';
import {start} from './core/start.js';
import {isWeb} from './core/text.js';
import {wake, work} from './core/work.js';
import {clicksPlainly, uncover} from './input/pointer.js';
import {reveal, scrollAround} from './input/scroll_to_end.js';
import {beginMove, endMove, letTimePass} from './moves/lifecycle.js';
import {prepare, repeatNews} from './moves/prepare.js';
import {replayInPage} from './moves/shortcut.js';
import {runUntilSteady} from './moves/steady.js';
import {takeOfMove} from './moves/takes.js';
import {API_NAME} from './settings.js';
import {retire} from './state/navigation.js';
import {storageNewsIfUsed, writeStorage} from './state/storage.js';
import {locate} from './tree/locate.js';
import {changes} from './tree/mutations.js';
import {snapshots, takeSnapshot} from './tree/snapshots.js';
import './work/apis.js';
import './work/channels.js';

const api = {
  prepare,

  // The event went to another frame, whose effects may reach this one.
  join({type, value}) {
    if (type === 'PASS') letTimePass(value); else beginMove('');
  },

  async settle({origins, stay, look, take}) {
    const ended = move.afterInput?.();
    move.afterInput = null;
    if (ended === false) return {missed: true};
    if (stay) journey.leaving = false;
    // A new frame holds an empty document until its own has come.
    else if (location.href === 'about:blank' && isWeb(Reflect.get(window.frameElement ?? {}, 'src'))) return {leaving: true};
    move.active = true;
    const busy = CAN_RUN && await runUntilSteady();
    const {leaving, elsewhere, windows, refused, download} = journey;
    Object.assign(journey, {elsewhere: false, windows: 0, refused: null, download: null});
    const news = {busy, leaving, elsewhere, windows, refused, download};
    if (leaving || window.closed) return {...news, closed: window.closed};
    endMove();
    move.active = window.length > 0 || journey.isOpener;  // another document may yet send this one away
    news.storage = await storageNewsIfUsed(origins);
    news.repeat = repeatNews();
    const skipped = Boolean(look?.lazily && news.repeat?.again);
    if (look && !skipped && look.known !== changes.version) news.snapshot = takeSnapshot(look);
    if (take && CAN_RUN) news.take = takeOfMove(move.firstTake?.withDom ?? !skipped);
    return {...news, url: location.href, version: changes.version, workers: work.workers, loaded: move.loaded};
  },

  replay: async (moves, origins) => await replayInPage(moves) ? {same: true, storage: await storageNewsIfUsed(origins)} : {},

  look: look => ({snapshot: takeSnapshot(look), url: location.href, version: changes.version}),

  elements: serial => snapshots.get(serial),

  // Where an element of an earlier snapshot is in a later one; -1 if it is gone.
  follow: (earlier, position, later) => snapshots.get(later)?.indexOf(snapshots.get(earlier)?.[position]) ?? -1,

  plainLinks: serial => (snapshots.get(serial) ?? []).flatMap(
    (element, position) => element.matches('a[href], area[href]') && clicksPlainly(element) ? [position] : []),

  frameElement(locator) {
    try {
      return locate(locator);
    } catch {
      return null;
    }
  },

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
  scrollAround,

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
