// The four ways in which something scrolls. Distances count along the way, so that one rule serves all.

const VERTICAL = {position: 'scrollTop', extent: 'scrollHeight', size: 'clientHeight', overflow: 'overflowY', option: 'top'};
const HORIZONTAL = {position: 'scrollLeft', extent: 'scrollWidth', size: 'clientWidth', overflow: 'overflowX', option: 'left'};

export const WAYS = {
  down: {...VERTICAL, sign: 1, rear: 'top', front: 'bottom'},
  up: {...VERTICAL, sign: -1, rear: 'bottom', front: 'top'},
  right: {...HORIZONTAL, sign: 1, rear: 'left', front: 'right'},
  left: {...HORIZONTAL, sign: -1, rear: 'right', front: 'left'},
};

export const isVertical = way => way.option === 'top';
export const isPage = element => element === document.scrollingElement;

export const scrolls = (element, way) => element[way.extent] > element[way.size] + 1
  && (isPage(element) || /auto|scroll/.test(getComputedStyle(element)[way.overflow]));

// The part of the window in which a scroller shows its content.
export function viewOf(scroller) {
  if (isPage(scroller)) return new DOMRect(0, 0, innerWidth, innerHeight);
  const {left, top} = scroller.getBoundingClientRect();
  return new DOMRect(left + scroller.clientLeft, top + scroller.clientTop, scroller.clientWidth, scroller.clientHeight);
}

export const lengthOf = (box, way) => isVertical(way) ? box.height : box.width;

// Content that starts at the bottom or on the right, as a chat's does, has negative positions.
export function startsAtFarEnd(scroller, way) {
  const {display, flexDirection, direction} = getComputedStyle(scroller);
  const isReversed = display.endsWith('flex') && flexDirection === (isVertical(way) ? 'column-reverse' : 'row-reverse');
  return isReversed !== (!isVertical(way) && direction === 'rtl');
}

export const positionOf = (scroller, way) => way.sign * scroller[way.position];

export function lastPosition(scroller, way) {
  const returnsToStart = startsAtFarEnd(scroller, way) === (way.sign > 0);
  return returnsToStart ? 0 : scroller[way.extent] - scroller[way.size];
}
