// Scrolling, the crawler's and the page's own.

function scrolling(element, scroll) {
  const line = lineOf(element);
  const position = node => `${node.scrollTop},${node.scrollLeft}`;
  const before = line.map(position);
  scroll();
  const moved = line.filter((node, n) => position(node) !== before[n]);
  moved.forEach(noteScroll);
  return moved.length > 0;
}

function noteScroll(element) {
  turn.usedLayout = true;
  // Frameworks listen on their own root element, which the scrolling of the page does not reach.
  const isPage = !element || element === document.scrollingElement, types = ['scroll', 'scrollend'];
  const hears = target => types.some(type => listensFor(target, type));
  work.frameWanted ||= watchesLayout || (isPage ? [window, document, visualViewport].some(hears) : mayHear(element, types));
}

// The page's own scrolling takes no time either.
for (const [owner, names] of [[window, ['scroll', 'scrollTo', 'scrollBy']],
  [Element.prototype, ['scroll', 'scrollTo', 'scrollBy', 'scrollIntoView']]]) {
  names.forEach(name => wrap(owner, name, (scroll, self, args) => {
    noteScroll(self instanceof Element ? self : null);
    return scroll.apply(self, args[0]?.behavior ? [{...args[0], behavior: 'instant'}] : args);
  }));
}

for (const name of ['scrollTop', 'scrollLeft']) wrapAccessor(Element.prototype, name, 'set', noteScroll);
listen(window, 'hashchange', () => noteScroll(document.querySelector(':target')), true);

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

async function scrollToEnd(element, {stepwise, repeats}) {
  if (element && !scrolls(element) && scrollsSideways(element)) {
    const left = stepwise ? element.clientWidth * 0.8 : element.scrollWidth;
    return {scrolled: scrolling(element, () => element.scrollBy({left, behavior: 'instant'}))};
  }
  const scroller = element ? lineOf(element).find(scrolls) ?? document.scrollingElement : pageScroller();
  const screen = scroller === document.scrollingElement ? innerHeight : scroller.clientHeight;
  const top = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
  const offset = (node, edge) => scroller.scrollTop + node.getBoundingClientRect()[edge] - top;
  const moveTo = to => scrolling(scroller, () => scroller.scrollTo({top: to, behavior: 'instant'}));
  let end = !element || element === scroller ? scroller.scrollHeight : Math.max(offset(element, 'bottom') - screen + 1, 0);
  if (stepwise) end = Math.min(end, scroller.scrollTop + screen * 0.8);
  let moved = false;
  // A person passes by what is on the way, and a lazy page loads it then.
  const height = scroller.scrollHeight, timersSet = lastTimerId, last = Math.min(end, height - screen);
  const stops = [...observed].filter(node => node.isConnected || !observed.delete(node))
    .map(node => Math.min(offset(node, 'bottom'), offset(node, 'top') + screen / 2) - screen + 1)
    .filter(stop => stop > scroller.scrollTop && stop < last - screen / 2).sort((a, b) => a - b);
  for (const [n, stop] of stops.entries()) {
    if (stops[n + 1] < scroller.scrollTop + screen) continue;  // the next stop shows this one too
    moved = moveTo(stop) || moved;
    await nextFrame();
    // Going on would leave the list's end behind, above a tall footer.
    if (repeats && (work.open || lastTimerId > timersSet || scroller.scrollHeight > height)) return {scrolled: true};
  }
  if (moveTo(end) || moved) return {scrolled: true};
  // Where nothing moves, a page that scrolls by its own code may be waiting for the wheel.
  const wheeled = element ?? middleElement();
  const listens = [window, document, ...lineOf(wheeled)].some(target => listensFor(target, 'wheel'));
  const point = listens && wheeled && visiblePoint(wheeled);
  if (point) work.frameWanted = true;
  return point ? {point, wheel: screen * 0.8} : {scrolled: false};
}
