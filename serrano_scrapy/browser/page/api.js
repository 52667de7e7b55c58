// What the crawler calls.

const KEPT_SNAPSHOTS = 8;
const snapshots = new Map();  // serial -> elements, so that Python can name one by its position
let lastTarget = null;
let repeatMark = null;

function snapshot({serial, layout}) {
  const {dump, elements} = dumpDocument(layout);
  snapshots.set(serial, elements);
  if (snapshots.size > KEPT_SNAPSHOTS) snapshots.delete(snapshots.keys().next().value);
  return {dump, volatile: volatilePositions(elements)};
}

// All about an element that a selector is likely to test.
function likeness(element) {
  const html = element.outerHTML;
  const twins = [...document.getElementsByClassName(element.classList[0] ?? '')].filter(each => each.outerHTML === html);
  return [html, twins.length, ...lineOf(parentOf(element)).map(node => node.cloneNode().outerHTML)].join();
}

// After a round of a repeating event: if the page only grew, the next round needs no snapshot.
function repeatNews() {
  const {count, like, text, id} = repeatMark;
  const grew = document.getElementsByTagName('*').length > count && !volatileElements.size;
  const element = lastTarget?.isConnected || !id ? lastTarget : document.getElementById(id);
  const ready = !lastTarget || (element?.isConnected && likeness(element) === like && isShown(element) && !isDisabled(element));
  return {grew, textChanged: grew || text !== document.documentElement.textContent,
    again: grew && ready && {target: element && describe(element)}};
}

function describe(element) {
  const tag = element.localName.toLowerCase();
  return {path: pathOf(element), tag, attributes: {}, text: leadingText(element), up: 0, alike: true};
}

const storageNewsIfUsed = origins => CAN_RUN && (stored.used || origins.includes(origin)) ? storageNews() : undefined;

const api = {
  // Readies an event, and says which input is to follow.
  async prepare(action, seed) {
    afterInput = null;
    if (action.type !== 'PASS' && seed !== null) beginTurn(seed);
    turn.loadsNothing = action.replayed && action.loadedNothing;  // which saves a request
    turn.firstTake = action.take;
    try {
      lastTarget = action.target ? locate(action.target) : null;
      if (action.repeats && lastTarget && !isShown(lastTarget)) return {gone: true};
      repeatMark = action.repeats && !action.replayed && {count: document.getElementsByTagName('*').length, id: lastTarget?.id,
        like: lastTarget && likeness(lastTarget), text: document.documentElement.textContent};
      const wanted = await EVENTS[action.type](lastTarget, action) ?? {};
      turn.hadInput = Boolean(afterInput) || ['point', 'text', 'key'].some(input => input in wanted);
      return wanted;
    } catch (error) {
      if (error instanceof Refusal || error instanceof DOMException) return {refusal: error.message};
      throw error;
    }
  },

  // The event went to another frame, whose effects may reach this one.
  join({type, value}) {
    if (type === 'PASS') letTimePass(value); else beginTurn('');
  },

  async settle({origins, stay, look, take}) {
    const ended = afterInput?.();
    afterInput = null;
    if (ended === false) return {missed: true};
    if (stay) journey.leaving = false;
    // A new frame holds an empty document until its own has come.
    else if (location.href === 'about:blank' && isWeb(window.frameElement?.src)) return {leaving: true};
    turn.active = true;
    const busy = CAN_RUN && await runUntilSteady();
    const {leaving, elsewhere, windows, refused, download} = journey;
    Object.assign(journey, {elsewhere: false, windows: 0, refused: null, download: null});
    const news = {busy, leaving, elsewhere, windows, refused, download};
    if (leaving || window.closed) return {...news, closed: window.closed};
    endTurn();
    turn.active = window.length > 0 || journey.isOpener;  // another document may yet send this one away
    news.storage = await storageNewsIfUsed(origins);
    if (repeatMark) news.repeat = repeatNews();
    const skipped = Boolean(look?.lazily && news.repeat?.again);
    if (look && !skipped && look.known !== version) news.snapshot = snapshot(look);
    if (take && CAN_RUN) news.take = takeOfTurn(turn.firstTake?.withDom ?? !skipped);
    return {...news, url: location.href, version, workers: work.workers, loaded: turn.loaded};
  },

  replay: async (moves, origins) => await replayInPage(moves) ? {same: true, storage: await storageNewsIfUsed(origins)} : {},

  look: look => ({snapshot: snapshot(look), url: location.href, version}),

  elements: serial => snapshots.get(serial),

  // Where an element of an earlier snapshot is in a later one; -1 if it is gone.
  follow: (earlier, position, later) => snapshots.get(later)?.indexOf(snapshots.get(earlier)?.[position]) ?? -1,

  plainLinks: serial => (snapshots.get(serial) ?? []).flatMap(
    (element, position) => element.matches('a[href], area[href]') && clicksPlainly(element) ? [position] : []),

  frameElement(locator) {
    try {
      return locate(locator);
    } catch {
      return null;
    }
  },

  // Readies the way from the page's pointer to a point in one of its frames, and gives that point in this document.
  throughFrame(element, [x, y]) {
    const inPage = () => {
      const box = element.getBoundingClientRect(), style = getComputedStyle(element);
      const scale = box.width / element.offsetWidth;
      return [box.left + (element.clientLeft + parseFloat(style.paddingLeft) + x) * scale,
        box.top + (element.clientTop + parseFloat(style.paddingTop) + y) * scale];
    };
    const [left, top] = inPage();
    if (left < 0 || left >= innerWidth || top < 0 || top >= innerHeight) {
      scrollBy({left: left - innerWidth / 2, top: top - innerHeight / 2, behavior: 'instant'});
    }
    afterInput = uncover(element, inPage());
    return inPage();
  },

  reveal,
  scrollAround,

  // Gives the origin whose storage it has replaced, if any.
  async retire(storageOrigin, storage) {
    retire();
    wake();
    if (!storage || storageOrigin !== origin) return null;
    await writeStorage(storage);
    return origin;
  },
};

// A new window's empty document hands its global object on to the next, and this script is not run again.
let startedFor = null;
function start() {
  if (startedFor === document) return;
  startedFor = document;
  loaded = false;
  if (!PAINTS) skipPainting();
  startClock();
  watchNavigation();
  watchLoads();
  watchMutations(document);
  listen(document, 'readystatechange', () => { hasLoaded(); stir(); wake(); });
}

Object.defineProperty(window, API_NAME, {get: () => (start(), api)});
start();
