// ONSCROLL: finds what scrolls, and which way.

import {childrenOf} from '../../../dom/dump.js';
import {work} from '../core/work.js';
import {lineOf} from '../tree/paths.js';
import {layout, nextFrame} from '../work/drawing.js';
import {drawnAsItIs, reveal, travel} from './travel.js';
import {isPage, lastPosition, positionOf, scrolls, startsAtFarEnd, viewOf, WAYS} from './ways.js';
import {wheelOver} from './wheel.js';

const middleElement = () => document.elementFromPoint(innerWidth / 2, innerHeight / 2);

// An app often scrolls a pane that fills the window, and not the page.
function pageScroller(way) {
  const page = document.scrollingElement;
  return scrolls(page, way) ? page : lineOf(middleElement()).findLast(node => scrolls(node, way)) ?? page;
}

// A widget's outer element often holds the one that scrolls.
function paneIn(element, way) {
  const parts = [element], isLarge = child => !child.offsetHeight || 2 * child.offsetHeight > element.offsetHeight;
  for (const part of parts) {
    if (scrolls(part, way)) return part;
    parts.push(...childrenOf(part).filter(isLarge));
  }
}

// Where the script names none: away from where the content starts.
function naturalWay(element) {
  const pane = element ? paneIn(element, WAYS.down) : pageScroller(WAYS.down);
  if (pane) return !isPage(pane) && startsAtFarEnd(pane, WAYS.down) ? WAYS.up : WAYS.down;
  if (!scrolls(element, WAYS.right)) return WAYS.down;
  return startsAtFarEnd(element, WAYS.right) ? WAYS.left : WAYS.right;
}

// The end of a pane or frame that is larger than the screen is reached by scrolling what is around it.
async function scrollAroundBy(way, element, {repeats, pause}) {
  const around = lineOf(element).slice(1).find(node => scrolls(node, way));
  const beyond = element.getBoundingClientRect()[way.front] - viewOf(document.scrollingElement)[way.front];
  if (!around || way.sign * beyond <= 1) return false;
  const moved = await travel(around, element, way, {stepwise: repeats, repeats, pause});
  if (moved) await nextFrame();
  return moved;
}

export const scrollAround = (frame, event) => scrollAroundBy(WAYS[event.value || 'down'], frame, event);

export async function scrollToEnd(element, event) {
  if (layout.isWatched && window !== top) {  // the page around it scrolls too, before and after
    await drawnAsItIs();
    work.frameWanted = true;
  }
  const way = WAYS[event.value] ?? naturalWay(element);
  const pane = element ? paneIn(element, way) : pageScroller(way);
  const scroller = pane ?? lineOf(element).find(node => scrolls(node, way)) ?? document.scrollingElement;
  if (!isPage(scroller) && positionOf(scroller, way) < lastPosition(scroller, way) - 1) await reveal(scroller);
  let scrolled = await travel(scroller, pane ? null : element, way, event);
  if (pane && !isPage(pane) && !(scrolled && event.repeats)) {
    scrolled = await scrollAroundBy(way, element ?? pane, event) || scrolled;
  }
  return scrolled ? {scrolled} : wheelOver(element ?? middleElement(), way);
}
