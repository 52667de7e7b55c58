// Scrolling, the crawler's and the page's own.

import {move} from '../core/move.js';
import {listen} from '../core/real.js';
import {work} from '../core/work.js';
import {wrap, wrapAccessor} from '../core/wrap.js';
import {listensFor, mayHear} from '../tree/listeners.js';
import {lineOf} from '../tree/paths.js';
import {layout} from '../work/drawing.js';

export function scrolling(element, scroll) {
  const line = lineOf(element);
  const position = node => `${node.scrollTop},${node.scrollLeft}`;
  const before = line.map(position);
  scroll();
  const moved = line.filter((node, n) => position(node) !== before[n]);
  moved.forEach(noteScroll);
  return moved.length > 0;
}

// A replay in the page leaves out scrolling that the page neither hears of nor looks at.
let readsScroll = false;
for (const name of ['scrollY', 'pageYOffset']) wrapAccessor(window, name, 'get', () => move.usedLayout = readsScroll = true);

function noteScroll(element) {
  layout.hasScrolled = true;
  move.usedLayout ||= readsScroll;
  // Frameworks listen on their own root element, which the scrolling of the page does not reach.
  const isPage = !element || element === document.scrollingElement, types = ['scroll', 'scrollend'];
  const hears = target => types.some(type => listensFor(target, type));
  work.frameWanted ||= layout.isWatched || (isPage ? [window, document, visualViewport].some(hears) : mayHear(element, types));
}

// The page's own scrolling takes no time either.
for (const owner of [window, Element.prototype]) {
  for (const name of ['scroll', 'scrollTo', 'scrollBy', 'scrollIntoView']) {
    wrap(owner, name, (scroll, self, args) => {
      noteScroll(self instanceof Element ? self : null);
      return scroll.apply(self, args[0]?.behavior ? [{...args[0], behavior: 'instant'}] : args);
    });
  }
}

for (const name of ['scrollTop', 'scrollLeft']) wrapAccessor(Element.prototype, name, 'set', noteScroll);
listen(window, 'hashchange', () => noteScroll(document.querySelector(':target')), true);
