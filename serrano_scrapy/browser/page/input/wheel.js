// Where nothing moves, a page that scrolls by its own code may be waiting for the wheel.

import {work} from '../core/work.js';
import {listensFor, mayHear} from '../tree/listeners.js';
import {lineOf} from '../tree/paths.js';
import {visiblePoint} from './pointer.js';
import {reveal, STEP} from './travel.js';
import {isVertical} from './ways.js';

const hearsWheel = target => listensFor(target, 'wheel');

// A long list shows only through the smaller element that listens for it. That may also be a flat one, far above.
function windowOn(element, way) {
  const listener = lineOf(element).find(hearsWheel);
  if (!listener || listener[way.size] >= element[way.size]) return element;
  const clips = getComputedStyle(listener)[way.overflow] !== 'visible' && listener !== document.body;
  return clips && listener[way.size] ? listener : element;
}

export async function wheelOver(element, way) {
  if (!element) return {scrolled: false};
  const shown = windowOn(element, way);
  if (!visiblePoint(shown) && mayHear(shown, ['wheel'])) await reveal(shown);
  const point = visiblePoint(shown);
  const line = point ? lineOf(shown.getRootNode().elementFromPoint(...point)) : [];
  const listener = point && [...line, document, window].find(hearsWheel);
  if (!listener) return {scrolled: false};
  work.frameWanted = true;
  const clipping = line.filter(node => getComputedStyle(node)[way.overflow] !== 'visible');
  const lengths = [listener, ...clipping].map(node => node[way.size]).filter(Boolean);
  const turn = way.sign * STEP * Math.min(...lengths, isVertical(way) ? innerHeight : innerWidth);
  return {point, wheel: isVertical(way) ? [0, turn] : [turn, 0]};
}
