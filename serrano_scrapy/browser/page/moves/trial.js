// Tries a click on a link with the navigation held back, to see whether loading its address is all that it does.
// What the click changes in the document or its variables is of no account, since the window then leaves it.

import {journey} from '../core/journey.js';
import {move} from '../core/move.js';
import {nextTask, real} from '../core/real.js';
import {work} from '../core/work.js';
import {wrap, wrapAccessor} from '../core/wrap.js';
import {LINK_EVENTS, point} from '../input/pointer.js';
import {readWebStorage, stored} from '../state/storage.js';
import {listensFor} from '../tree/listeners.js';
import {locate} from '../tree/locate.js';
import {codeTraits} from '../work/loads.js';

const LOADING_TAGS = 'script, iframe, frame, link, object, embed';

wrapAccessor(Document.prototype, 'cookie', 'set', () => { if (move.trial) move.trial.wrote = true; });
wrap(Navigator.prototype, 'sendBeacon', (send, self, args) => move.trial ? move.trial.asked = true : send.apply(self, args));

const whatOutlivesThePage = () => JSON.stringify([stored.used && readWebStorage(), window.name, work.open, journey]);

let before = '';
let additions = null;

/** @returns {Promise<import('../messages.js').Readied>} */
export async function beginTrial(locator) {
  const element = locateIfThere(locator);
  if (!element || !window.navigation || listensFor(navigation, 'navigate')) return {refusal: 'it cannot be tried'};
  if (element.closest('[ping]')) return {refusal: 'it pings'};
  move.trial = {asked: false, wrote: false, destinations: []};
  before = whatOutlivesThePage();
  additions = new real.MutationObserver(records => move.trial && (move.trial.asked ||= records.some(addsLoader)));
  additions.observe(document, {subtree: true, childList: true});
  // An imitation is quicker, but would pass over the elements inside, and some code can tell it.
  const isHeardInside = [...element.querySelectorAll('*')].some(inner => LINK_EVENTS.some(type => listensFor(inner, type)));
  return await point(element, 1, {simulate: !isHeardInside && !codeTraits.has('tells-input'), target: locator}) ?? {};
}

const addsLoader = record => [...record.addedNodes].some(
  node => node instanceof Element && (node.matches(LOADING_TAGS) || node.querySelector(LOADING_TAGS)));

// Whether the click has done nothing but send the window to `url`.
export async function endTrial(url) {
  const {trial} = move, hasLanded = move.afterInput?.() !== false;
  move.afterInput = null;
  await nextTask();
  const onlyLeft = hasLanded && !trial.asked && trial.destinations.join() === url;
  // What is sent from here on comes too late to matter to the next page. What is stored does not.
  if (onlyLeft) await sayGoodbye();
  additions.disconnect();
  move.trial = null;
  return onlyLeft && trial.destinations.length === 1 && !trial.wrote && whatOutlivesThePage() === before;
}

async function sayGoodbye() {
  window.dispatchEvent(new Event('beforeunload', {cancelable: true}));
  window.dispatchEvent(new PageTransitionEvent('pagehide'));
  const hidden = {visibilityState: {value: 'hidden', configurable: true}, hidden: {value: true, configurable: true}};
  Object.defineProperties(document, hidden);
  document.dispatchEvent(new Event('visibilitychange', {bubbles: true}));
  Object.keys(hidden).forEach(name => delete document[name]);
  window.dispatchEvent(new Event('unload'));
  await nextTask();
}

export function locateIfThere(locator) {
  try {
    return locate(locator);
  } catch {
    return null;
  }
}
