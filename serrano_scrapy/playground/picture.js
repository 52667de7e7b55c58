// Runs in the target's tab. Says where each element of a snapshot is drawn, in the coordinates of the page.
({api, serial, scrolls, maxHeight}) => {
  const elements = globalThis[api].elements(serial);
  const moved = scrollX !== 0 || scrollY !== 0 || scrolls.length > 0;
  scrollTo({left: 0, top: 0, behavior: 'instant'});
  for (const [position, top] of scrolls) elements[position]?.scrollTo({top, behavior: 'instant'});

  const root = document.documentElement;
  const fullHeight = Math.max(root.scrollHeight, innerHeight);
  const page = {left: 0, top: 0, right: innerWidth, bottom: Math.min(fullHeight, maxHeight)};
  const cut = (box, clip) => ({
    left: Math.max(box.left, clip.left), top: Math.max(box.top, clip.top),
    right: Math.min(box.right, clip.right), bottom: Math.min(box.bottom, clip.bottom),
  });

  const inherited = new Map();  // element -> the clip and the layer of what is inside it
  const boxes = [];
  elements.forEach((element, position) => {
    const parent = element.assignedSlot ?? element.parentElement ?? element.getRootNode().host;
    let {clip, layer} = inherited.get(parent) ?? {clip: page, layer: 0};
    const style = getComputedStyle(element);
    if (style.position === 'fixed') clip = page;
    // A banner or a menu takes the clicks from what it covers.
    if (/fixed|absolute|sticky/.test(style.position) && /^rgb\(/.test(style.backgroundColor) && !(Number(style.zIndex) < 0)) layer++;
    const isOuter = element === root || element === document.body;
    const clips = !isOuter && style.overflowY !== 'visible' && !/^(inline|contents)$/.test(style.display);
    inherited.set(element, {clip: clips ? cut(element.getBoundingClientRect(), clip) : clip, layer});
    if (isOuter || style.visibility !== 'visible' || !element.checkVisibility()) return;
    const rects = [...element.getClientRects()].map(rect => cut(rect, clip))
      .filter(({left, top, right, bottom}) => right - left > 1 && bottom - top > 1)
      .map(({left, top, right, bottom}) => [left, top, right - left, bottom - top].map(Math.round));
    if (!rects.length) return;
    const room = /auto|scroll/.test(style.overflowY) ? element.scrollHeight - element.clientHeight : 0;
    boxes.push({position, rects, layer, ...room > 1 && {scroll: [element.scrollTop, room]}});
  });
  // As text, which travels much faster than objects do.
  return JSON.stringify({
    width: page.right, height: page.bottom, isCut: fullHeight > maxHeight, boxes,
    isTall: page.bottom > innerHeight, moved,
  });
}
