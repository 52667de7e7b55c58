// Runs in the target's document. Says where each element of a snapshot is drawn, in the coordinates of the picture,
// or with `point` which elements the browser finds there, the topmost first.
({api, serial, scrolls, maxHeight, point}) => {
  const elements = globalThis[api].elements(serial);
  const root = document.documentElement, isFrame = window !== top;
  let moved = scrollX !== 0 || scrollY !== 0 || scrolls.length > 0;
  scrollTo({left: 0, top: 0, behavior: 'instant'});
  for (const [position, top] of scrolls) elements[position]?.scrollTo({top, behavior: 'instant'});
  const parentOf = element => element.assignedSlot ?? element.parentElement ?? element.getRootNode().host;

  function hitTest([x, y]) {
    const isAfloat = element => Boolean(element) && (getComputedStyle(element).position === 'fixed' || isAfloat(parentOf(element)));
    const under = (scope, at) => scope.elementsFromPoint(x, at).filter(element => element.getRootNode() === scope)
      .flatMap(element => [...element.shadowRoot ? under(element.shadowRoot, at) : [], element]);
    let found;
    if (y < innerHeight) {
      found = under(document, y);
    } else {
      // The picture has what is fixed on its first screen only.
      scrollTo({top: y - innerHeight / 2, behavior: 'instant'});
      moved = true;
      found = under(document, y - scrollY).filter(element => !isAfloat(element));
    }
    return {found: found.map(element => elements.indexOf(element)).filter(position => position >= 0)};
  }

  function measure() {
    // A frame shows one screenful, and scrolls as a pane does.
    const fullHeight = isFrame ? innerHeight : Math.max(root.scrollHeight, innerHeight);
    const page = {left: 0, top: 0, right: innerWidth, bottom: Math.min(fullHeight, maxHeight)};
    const cut = (box, clip) => ({
      left: Math.max(box.left, clip.left), top: Math.max(box.top, clip.top),
      right: Math.min(box.right, clip.right), bottom: Math.min(box.bottom, clip.bottom),
    });
    const inherited = new Map();  // element -> the clip and the layer of what is inside it
    const boxes = [];
    elements.forEach((element, position) => {
      let {clip, layer} = inherited.get(parentOf(element)) ?? {clip: page, layer: 0};
      const style = getComputedStyle(element);
      if (style.position === 'fixed') clip = page;
      const isOpaque = style.backgroundColor !== 'rgba(0, 0, 0, 0)';
      if (/fixed|absolute|sticky/.test(style.position) && isOpaque && !(Number(style.zIndex) < 0)) layer++;
      const isOuter = element === root || element === document.body;
      const clips = !isOuter && style.overflowY !== 'visible' && !/^(inline|contents)$/.test(style.display);
      inherited.set(element, {clip: clips ? cut(element.getBoundingClientRect(), clip) : clip, layer});
      const scrollsFrame = isFrame && element === document.scrollingElement;
      if (!scrollsFrame && (isOuter || !element.checkVisibility({visibilityProperty: true}))) return;
      const rects = (scrollsFrame ? [page] : [...element.getClientRects()]).map(rect => cut(rect, clip))
        .filter(({left, top, right, bottom}) => right - left > 1 && bottom - top > 1)
        .map(({left, top, right, bottom}) => [left, top, right - left, bottom - top].map(Math.round));
      if (!rects.length) return;
      const room = scrollsFrame || /auto|scroll/.test(style.overflowY) ? element.scrollHeight - element.clientHeight : 0;
      boxes.push({position, rects, layer, ...room > 1 && {scroll: [element.scrollTop, room]}});
    });
    return {width: page.right, height: page.bottom, isCut: fullHeight > maxHeight, isTall: page.bottom > innerHeight, boxes};
  }

  const answer = point ? hitTest(point) : measure();
  return JSON.stringify({...answer, moved});  // as text, which travels much faster than objects do
}
