// Readies an event, and tells what a round of a repeating one has changed.

import {move} from '../core/move.js';
import {real} from '../core/real.js';
import {work} from '../core/work.js';
import {EVENTS, isDisabled} from '../input/events.js';
import {isShown} from '../input/pointer.js';
import {MAX_AHEAD_MS, MAX_CATCH_UP_MS, MAX_LIVE_AHEAD_MS} from '../limits.js';
import {resumeNavigation} from '../state/navigation.js';
import {leadingText, locate, Refusal} from '../tree/locate.js';
import {lineOf, parentOf, pathOf} from '../tree/paths.js';
import {volatileElements} from '../tree/volatile.js';
import {forgetLastEvent, hasUsedChannel} from '../work/channel.js';
import {beginMove, letTimePass} from './lifecycle.js';
import {pause} from './pause.js';

let lastTarget = null;
let repeatMark = null;

// All about an element that a selector is likely to test.
function likeness(element) {
  const html = element.outerHTML;
  const twins = [...document.getElementsByClassName(element.classList[0] ?? '')].filter(each => each.outerHTML === html);
  return [html, twins.length, ...lineOf(parentOf(element)).map(node => node.cloneNode().outerHTML)].join();
}

/**
 * After a round of a repeating event: if the page only grew, the next round needs no snapshot.
 * @returns {import('../messages.js').RepeatNews}
 */
export function repeatNews() {
  if (!repeatMark) return null;
  const {count, like, text, id} = repeatMark;
  const grew = document.getElementsByTagName('*').length > count && !volatileElements.size;
  const element = lastTarget?.isConnected || !id ? lastTarget : document.getElementById(id);
  const ready = !lastTarget || (element?.isConnected && likeness(element) === like && isShown(element) && !isDisabled(element));
  return {grew, textChanged: grew || text !== document.documentElement.textContent,
    again: grew && ready ? {target: element && describe(element)} : null};
}

function describe(element) {
  const tag = element.localName.toLowerCase();
  return {path: pathOf(element), tag, attributes: {}, text: leadingText(element), up: 0, around: '', alike: true};
}

const realPause = ms => new real.Promise(resolve => real.setTimeout(resolve, ms));

// What a stream brings cannot be recorded, so a replay has to wait for it again.
async function pass({value, replayed}) {
  if (replayed && (work.streams || work.workers)) await realPause(value);
  letTimePass(value);
  resumeNavigation();
}

/**
 * Readies an event, and says which input is to follow.
 * @param {import('../messages.js').EventOrder} event
 * @returns {Promise<import('../messages.js').Readied>}
 */
export async function prepare(event) {
  move.afterInput = null;
  if (event.type !== 'PASS' && !event.retried) {
    const mayBeAhead = hasUsedChannel() ? MAX_LIVE_AHEAD_MS : MAX_AHEAD_MS;
    if (event.type !== 'SETTLE') forgetLastEvent();
    const excess = beginMove(event) - mayBeAhead;
    if (excess > 0 && !event.replayed) await realPause(Math.min(excess, MAX_CATCH_UP_MS));
  }
  move.loadsNothing = event.replayed && event.loadedNothing;  // which saves a request
  move.firstTake = event.take;
  try {
    lastTarget = event.target ? locate(event.target, event.retried) : null;
    if (event.repeats && lastTarget && !isShown(lastTarget)) return {gone: true};
    repeatMark = event.repeats && !event.replayed && {count: document.getElementsByTagName('*').length, id: lastTarget?.id,
      like: lastTarget && likeness(lastTarget), text: document.documentElement.textContent};
    const wanted = await (event.type === 'PASS' ? pass(event) : EVENTS[event.type](lastTarget, {...event, pause})) ?? {};
    move.hadInput = Boolean(move.afterInput) || ['point', 'text', 'key'].some(input => input in wanted);
    return wanted;
  } catch (error) {
    if (error instanceof Refusal || error instanceof DOMException) return {refusal: error.message};
    throw error;
  }
}
