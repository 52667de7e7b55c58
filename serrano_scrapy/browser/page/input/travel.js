// Moves a scroller as a person would: past all that is on the way, so that a lazy page loads it.

import {work} from '../core/work.js';
import {MAX_FRAMES_IN_A_ROW} from '../limits.js';
import {clock} from '../time/clock.js';
import {timers} from '../time/timers.js';
import {listensFor} from '../tree/listeners.js';
import {changes} from '../tree/mutations.js';
import {lineOf} from '../tree/paths.js';
import {nextFrame, observed} from '../work/drawing.js';
import {scrolling} from './scroll.js';
import {isPage, isVertical, lastPosition, lengthOf, positionOf, viewOf} from './ways.js';

export const STEP = 0.8;  // of what can be seen, so that rounds overlap
const MAX_PAUSES = 200;  // in one event, which has one time-out
const SAMPLES = 10;

// An observer that has added rows must see its mark leave the screen, or it will not hear of its return.
export async function drawnAsItIs() {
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

// The part of a scroller's view that no sticky or fixed bar covers.
function openShare(scroller, way) {
  const view = viewOf(scroller), outside = lineOf(scroller);
  const isBar = node => !outside.includes(node) && /sticky|fixed/.test(getComputedStyle(node).position);
  const spots = Array.from({length: SAMPLES}, (_, n) => isVertical(way) ? [0.5, (n + 0.5) / SAMPLES] : [(n + 0.5) / SAMPLES, 0.5]);
  const at = (x, y) => scroller.getRootNode().elementFromPoint(view.left + x * view.width, view.top + y * view.height);
  return Math.max(spots.filter(([x, y]) => !lineOf(at(x, y)).some(isBar)).length / SAMPLES, 0.25);
}

// The position at which an edge of the node comes into view.
function positionShowing(node, edge, scroller, way) {
  return positionOf(scroller, way) + way.sign * (node.getBoundingClientRect()[edge] - viewOf(scroller)[way.front]) + 1;
}

// Code that listens may be waiting for any part of the page. Observers say which.
function stopsBefore(end, scroller, way) {
  const here = positionOf(scroller, way), screen = lengthOf(viewOf(scroller), way);
  const listeners = [...isPage(scroller) ? [] : lineOf(scroller), document, window];
  if (listeners.some(target => listensFor(target, 'scroll'))) {
    const count = Math.max(Math.ceil((end - here) / (screen * STEP) - 1.01), 0);
    return Array.from({length: Math.min(count, MAX_PAUSES + 1)}, (_, n) => here + (n + 1) * screen * STEP);
  }
  const showing = (node, edge) => positionShowing(node, edge, scroller, way);
  return [...observed].filter(node => node.isConnected || !observed.delete(node))
    .map(node => Math.min(showing(node, way.front), showing(node, way.rear) + screen / 2))
    .filter(stop => stop > here && stop < end - screen / 2).sort((a, b) => a - b);
}

// To the end of `element`, or of the scroller itself. Says whether it moved.
export async function travel(scroller, element, way, {stepwise, repeats, pause}) {
  const screen = lengthOf(viewOf(scroller), way), extent = scroller[way.extent];
  const moveTo = to => scrolling(scroller, () => scroller.scrollTo({[way.option]: way.sign * to, behavior: 'instant'}));
  const last = () => Math.min(lastPosition(scroller, way), element ? positionShowing(element, way.front, scroller, way) : Infinity);
  const end = stepwise ? Math.min(last(), positionOf(scroller, way) + screen * openShare(scroller, way) * STEP) : last();
  const isToEnd = !element && end === last();
  const stops = screen ? stopsBefore(end, scroller, way) : [];
  let moved = false, pauses = 0;
  for (const [n, stop] of stops.entries()) {
    if (stops[n + 1] < positionOf(scroller, way) + screen) continue;  // the next stop shows this one too
    const time = clock.elapsed, version = changes.version;
    moved = moveTo(stop) || moved;
    await nextFrame();
    if (work.open || timers.size || clock.elapsed !== time || changes.version !== version) await pause();
    // Going on would leave the list's end behind, above a tall footer.
    if (repeats && moved && (scroller[way.extent] > extent || ++pauses > MAX_PAUSES)) return true;
  }
  // The last position is rounded, and may have moved on.
  return moveTo(isToEnd ? lastPosition(scroller, way) + 1 : end) || moved;
}
