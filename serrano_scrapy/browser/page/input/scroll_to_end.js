// ONSCROLL: finds what scrolls, and moves it on as a person would.

import {childrenOf} from '../../../dom/dump.js';
import {work} from '../core/work.js';
import {MAX_FRAMES_IN_A_ROW} from '../limits.js';
import {timing} from '../time/timers.js';
import {listensFor, mayHear} from '../tree/listeners.js';
import {changes} from '../tree/mutations.js';
import {lineOf} from '../tree/paths.js';
import {layout, nextFrame, observed} from '../work/drawing.js';
import {visiblePoint} from './pointer.js';
import {scrolling} from './scroll.js';

const STEP = 0.8;  // of what can be seen, so that rounds overlap

const scrolls = element => element.scrollHeight > element.clientHeight + 1
  && (element === document.scrollingElement || /auto|scroll/.test(getComputedStyle(element).overflowY));

const middleElement = () => document.elementFromPoint(innerWidth / 2, innerHeight / 2);

// An app often scrolls a pane that fills the window, and not the page.
function pageScroller() {
  const page = document.scrollingElement;
  return scrolls(page) ? page : lineOf(middleElement()).findLast(scrolls) ?? page;
}

const scrollsSideways = element => element.scrollWidth > element.clientWidth + 1
  && /auto|scroll/.test(getComputedStyle(element).overflowX);

// A widget's outer element often holds the one that scrolls.
function paneIn(element) {
  const parts = [element], isLarge = child => !child.offsetHeight || 2 * child.offsetHeight > element.offsetHeight;
  for (const part of parts) {
    if (scrolls(part)) return part;
    parts.push(...childrenOf(part).filter(isLarge));
  }
}

// The part of a scroller's height that no sticky or fixed bar covers.
function openShare(scroller) {
  const box = scroller === document.scrollingElement ? new DOMRect(0, 0, innerWidth, innerHeight) : scroller.getBoundingClientRect();
  const outside = lineOf(scroller);
  const isBar = node => !outside.includes(node) && /sticky|fixed/.test(getComputedStyle(node).position);
  const heights = Array.from({length: 10}, (_, n) => box.top + box.height * (n + 0.5) / 10);
  const open = heights.filter(y => !lineOf(scroller.getRootNode().elementFromPoint(box.left + box.width / 2, y)).some(isBar));
  return Math.max(open.length / heights.length, 0.25);
}

// An observer that has added rows must see its mark leave the screen, or it will not hear of its return.
async function drawnAsItIs() {
  for (let drawn, frames = 0; drawn !== changes.version && frames < MAX_FRAMES_IN_A_ROW; frames++) {
    drawn = changes.version;
    await nextFrame();
  }
}

// Out of view, a pane's observers stay silent, and a frame is not even told that it scrolls.
export async function reveal(element) {
  const moved = scrolling(element, () => element.scrollIntoView({block: 'nearest', inline: 'nearest', behavior: 'instant'}));
  if (moved) await drawnAsItIs();
  return moved;
}

// The end of a pane or frame that is taller than the screen is reached by scrolling what is around it.
export async function scrollAround(element, {repeats}) {
  const around = lineOf(element).slice(1).find(scrolls);
  if (!around || element.getBoundingClientRect().bottom <= innerHeight + 1) return false;
  const moved = await scrollDown(around, element, {stepwise: repeats, repeats});
  if (moved) await nextFrame();
  return moved;
}

// To the end of `element`, or of the scroller itself. Says whether it moved.
async function scrollDown(scroller, element, {stepwise, repeats}) {
  const screen = scroller === document.scrollingElement ? innerHeight : scroller.clientHeight;
  const top = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
  const offset = (node, edge) => scroller.scrollTop + node.getBoundingClientRect()[edge] - top;
  const moveTo = to => scrolling(scroller, () => scroller.scrollTo({top: to, behavior: 'instant'}));
  let end = element ? Math.max(offset(element, 'bottom') - screen + 1, 0) : scroller.scrollHeight;
  if (stepwise) end = Math.min(end, scroller.scrollTop + screen * openShare(scroller) * STEP);
  let moved = false;
  // A person passes by what is on the way, and a lazy page loads it then.
  const height = scroller.scrollHeight, timersSet = timing.lastId, last = Math.min(end, height - screen);
  const stops = [...observed].filter(node => node.isConnected || !observed.delete(node))
    .map(node => Math.min(offset(node, 'bottom'), offset(node, 'top') + screen / 2) - screen + 1)
    .filter(stop => stop > scroller.scrollTop && stop < last - screen / 2).sort((a, b) => a - b);
  for (const [n, stop] of stops.entries()) {
    if (stops[n + 1] < scroller.scrollTop + screen) continue;  // the next stop shows this one too
    moved = moveTo(stop) || moved;
    await nextFrame();
    // Going on would leave the list's end behind, above a tall footer.
    if (repeats && (work.open || timing.lastId > timersSet || scroller.scrollHeight > height)) return true;
  }
  return moveTo(end) || moved;
}

// Where nothing moves, a page that scrolls by its own code may be waiting for the wheel.
async function wheelOver(element) {
  const hears = target => listensFor(target, 'wheel');
  if (!element) return {scrolled: false};
  const around = lineOf(element).find(hears), shown = around?.offsetHeight < element.offsetHeight ? around : element;
  if (!visiblePoint(shown) && mayHear(shown, ['wheel'])) await reveal(shown);
  const point = visiblePoint(shown);
  const listener = point && [...lineOf(shown.getRootNode().elementFromPoint(...point)), document, window].find(hears);
  if (!listener) return {scrolled: false};
  work.frameWanted = true;
  return {point, wheel: Math.min(listener.clientHeight || innerHeight, innerHeight) * STEP};
}

export async function scrollToEnd(element, event) {
  if (layout.isWatched && window !== top) {  // the page around it scrolls too, before and after
    await drawnAsItIs();
    work.frameWanted = true;
  }
  const by = (scroller, way) => ({scrolled: scrolling(scroller, () => scroller.scrollBy({...way, behavior: 'instant'}))});
  if (element && !scrolls(element) && scrollsSideways(element)) {
    return by(element, {left: event.stepwise ? element.clientWidth * STEP : element.scrollWidth});
  }
  const pane = element ? paneIn(element) : pageScroller();
  const scroller = pane ?? lineOf(element).find(scrolls) ?? document.scrollingElement;
  const isPage = scroller === document.scrollingElement;
  if (!isPage && scroller.scrollTop + scroller.clientHeight < scroller.scrollHeight - 1) await reveal(scroller);
  if (!isPage && getComputedStyle(scroller).flexDirection === 'column-reverse') {  // as in a chat, whose end is on top
    return by(scroller, {top: event.stepwise ? -scroller.clientHeight * STEP : -scroller.scrollHeight});
  }
  let scrolled = await scrollDown(scroller, pane ? null : element, event);
  if (pane && !isPage && !(scrolled && event.repeats)) scrolled = await scrollAround(element ?? pane, event) || scrolled;
  return scrolled ? {scrolled} : wheelOver(element ?? middleElement());
}
