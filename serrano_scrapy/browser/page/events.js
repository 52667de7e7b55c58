// Finds an event's element and readies it. The crawler then sends the trusted input that this asks for.

const POINTER_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick'];
const HOVER_EVENTS = ['mouseover', 'mouseenter', 'pointerover', 'pointerenter'];
const MOVE_EVENTS = [...HOVER_EVENTS, 'mousemove', 'pointermove'];
const FOCUS_EVENTS = ['blur', 'focusout', 'focus', 'focusin'];
const SET_DIRECTLY = ['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range', 'hidden'];
const CONTROLS = 'a[href], button, input, select, textarea, label';
const SPOTS = [0.5, 0.25, 0.75, 0.05, 0.95];  // across an element, the best first
let afterInput = null;  // ends the event; returns false if the input missed

class Refusal extends Error {}

const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
const lineOf = node => node ? [node, ...lineOf(parentOf(node))] : [];
const fire = (element, ...types) => types.forEach(
  type => element.dispatchEvent(new Event(type, {bubbles: true, composed: true})));
const isShown = element => element.checkVisibility({visibilityProperty: true});
const isDisabled = element => element.matches(':disabled, [aria-disabled=true]');

// The pointer stays where the last document, or another branch, left it. A page hears of it once it has been moved.
let hasPointer = false;
for (const type of MOVE_EVENTS) {
  listen(window, type, event => event.isTrusted && !hasPointer && event.stopImmediatePropagation(), true);
}

const interceptors = new Map();
const runInterceptor = event => interceptors.get(event.type)?.(event);

// Listens ahead of the page, until the returned function is called.
function intercept(types, listener) {
  for (const type of types) {
    interceptors.set(type, listener);
    listen(window, type, runInterceptor, true);  // again each time, since document.open() drops listeners
  }
  return () => types.forEach(type => interceptors.delete(type));
}
intercept([...POINTER_EVENTS, ...FOCUS_EVENTS, 'input'])();

function scrolling(element, scroll) {
  const line = lineOf(element);
  const position = () => line.map(node => `${node.scrollTop},${node.scrollLeft}`).join();
  const before = position();
  scroll();
  const moved = position() !== before;
  if (moved) noteScroll(element);
  return moved;
}

function noteScroll(element) {
  const targets = [window, document, ...lineOf(element)];
  work.frameWanted ||= watchesLayout || ['scroll', 'scrollend'].some(
    type => listenedAnywhere.has(type) || targets.some(target => target['on' + type]));
}

// The page's own scrolling takes no time either.
for (const [owner, names] of [[window, ['scroll', 'scrollTo', 'scrollBy']],
  [Element.prototype, ['scroll', 'scrollTo', 'scrollBy', 'scrollIntoView']]]) {
  names.forEach(name => wrap(owner, name, (scroll, self, args) => {
    noteScroll(self instanceof Element ? self : null);
    return scroll.apply(self, args[0]?.behavior ? [{...args[0], behavior: 'instant'}] : args);
  }));
}

// Whether something inside the element would take a click at this point for itself, as a row's Delete button does.
// A link is left to take it from an element that has no handler of its own.
function isTaken(element, point) {
  const line = lineOf(element.getRootNode().elementFromPoint(...point));
  const inside = line.slice(0, Math.max(line.indexOf(element), 0));
  if (listensFor(element, 'click')) return inside.some(node => node.matches(CONTROLS) || listensFor(node, 'click'));
  return element.childElementCount > 1 && !element.matches(CONTROLS) && inside.some(node => node.matches('button'));
}

function visiblePoint(element) {
  for (const box of element.getClientRects()) {
    const left = Math.max(box.left, 0), width = Math.min(box.right, innerWidth) - left;
    const top = Math.max(box.top, 0), height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) continue;
    const points = SPOTS.flatMap(y => SPOTS.map(x => [left + x * width, top + y * height]));
    return (element.childElementCount && points.find(point => !isTaken(element, point))) || points[0];
  }
}

// Lets the pointer through whatever covers the point. Null if the element cannot be reached there.
function uncover(element, [x, y]) {
  const undo = [], restore = () => undo.splice(0).reverse().forEach(step => step());
  for (let tries = 0; tries < 20; tries++) {
    const hit = element.getRootNode().elementFromPoint(x, y);
    if (hit && lineOf(hit).includes(element)) return restore;
    if (!hit || lineOf(element).includes(hit)) break;
    const style = hit.getAttribute('style');
    hit.style.setProperty('pointer-events', 'none', 'important');
    undo.push(() => {
      hit.setAttribute('style', style ?? '');
      if (style === null) hit.removeAttribute('style');
    });
  }
  restore();
  return null;
}

// A point at which the pointer reaches the element, after scrolling if need be.
function reach(element) {
  const center = () => element.scrollIntoView({block: 'center', inline: 'center', behavior: 'instant'});
  const hits = point => point && lineOf(element.getRootNode().elementFromPoint(...point)).includes(element);
  let point = visiblePoint(element);
  if (hits(point)) return {point, restore: () => {}};
  scrolling(element, center);
  point = visiblePoint(element);
  const restore = point && uncover(element, point);
  return restore && {point, restore};
}

// For an element that no pointer can reach, such as one with no box.
function simulatePointer(element, clicks) {
  const send = (type, detail = 0) => element.dispatchEvent(new (type.startsWith('pointer') ? PointerEvent : MouseEvent)(
    type, {bubbles: !type.endsWith('enter'), cancelable: true, composed: true, view: window, detail}));
  ['pointerover', 'pointerenter', 'mouseover', 'mouseenter', 'mousemove'].forEach(type => send(type));
  for (let click = 1; click <= clicks; click++) POINTER_EVENTS.slice(0, 5).forEach(type => send(type, click));
  if (clicks === 2) send('dblclick', 2);
  return {};
}

async function point(element, clicks, {simulate}) {
  let reached = !simulate && reach(element);
  if (reached && work.frameWanted) {
    // The page answers the scrolling first, or it might draw the element anew between press and release.
    reached.restore();
    await nextFrame();
    work.frameWanted = false;
    if (!element.isConnected) return void (afterInput = () => false);
    reached = reach(element);
  }
  if (!reached) return simulatePointer(element, clicks);
  // A press brings the pointer there too, so a move that nothing listens for is left out.
  const targets = [window, document, ...lineOf(element)];
  const move = !clicks || MOVE_EVENTS.some(type => listenedAnywhere.has(type) || targets.some(node => node['on' + type]));
  const away = move && !hasPointer && element.matches(':hover');
  hasPointer = true;
  // Hovering can move things. A press that lands elsewhere is swallowed, and the event is tried again.
  let pressed = !clicks || !CAN_RUN, missed = false;
  const stop = intercept(POINTER_EVENTS, event => {
    if (!event.isTrusted) return;
    if (event.type === 'pointerdown' && !pressed) {
      pressed = event.composedPath().includes(element);
      missed = !pressed;
    }
    if (missed) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.type === (clicks === 2 ? 'dblclick' : 'click')) {
      reached.restore();
    }
  });
  afterInput = () => {
    stop();
    reached.restore();
    return pressed;
  };
  return {point: reached.point, clicks, move, away};
}

function focus(element) {
  scrolling(element, () => element.focus());
  return element.getRootNode().activeElement === element;
}

function setDirectly(element, value) {
  // Frameworks watch the element's own `value`, and drop an event that follows a write to it.
  const prototype = element.localName === 'textarea' ? HTMLTextAreaElement.prototype : HTMLInputElement.prototype;
  Object.getOwnPropertyDescriptor(prototype, 'value').set.call(element, value);
  fire(element, 'input', 'change');
  return {};
}

function typeInto(element, value) {
  if (!element.isContentEditable && !element.matches('input, textarea')) {
    throw new Refusal(`ONCHANGE cannot change a <${element.localName}>`);
  }
  if (element.type === 'file') throw new Refusal('ONCHANGE cannot choose a file');
  if (SET_DIRECTLY.includes(element.type) || element.readOnly || !focus(element)) return setDirectly(element, value);
  if (element.isContentEditable) getSelection().selectAllChildren(element); else element.select();
  // Leaving the field gives its trusted change event. The page is not told, so that its suggestions stay open.
  afterInput = () => {
    if (element.getRootNode().activeElement !== element) return;
    const stop = intercept(FOCUS_EVENTS, event => event.stopImmediatePropagation());
    element.blur();
    element.focus({preventScroll: true});
    stop();
  };
  return value ? {text: value} : {key: 'Delete'};
}

function pick(select, values, options) {
  const all = [...select.options], squash = text => text.replace(/\s+/g, ' ').trim();
  options ??= values.map(value => all.find(option => option.value === value)
    ?? all.find(option => squash(option.label) === squash(value)));
  if (options.includes(undefined)) throw new Refusal(`the select has no option ${JSON.stringify(values[options.indexOf(undefined)])}`);
  const choose = () => {
    all.forEach(option => option.selected = options.includes(option));
    fire(select, 'input', 'change');
  };
  if (select.multiple || select.size > 1 || options.length !== 1 || !focus(select)) {
    choose();
    return {};
  }
  // Only a key gives a trusted change: stand on the option above, and step down.
  let changed = false;
  const stop = intercept(['input'], () => changed = true);
  select.selectedIndex = options[0].index - 1;
  afterInput = () => {
    stop();
    if (!changed) choose();
  };
  return getComputedStyle(options[0]).display === 'none' || /Mac/.test(navigator.platform) ? {} : {key: 'ArrowDown'};
}

function change(element, action) {
  if (element.localName === 'label' && element.control) element = element.control;
  const values = [action.value ?? []].flat();
  if (element.localName === 'option') return pick(element.closest('select'), [], [element]);
  if (element.localName === 'select') return pick(element, values);
  if (element.matches('input[type=checkbox i], input[type=radio i]')) {
    const wanted = !/^(false|off|no|0)$/i.test(values[0]) || values[0] === element.value;
    return element.checked === wanted ? {} : point(element, 1, action);
  }
  return typeInto(element, values.join());
}

function submit(element) {
  const form = element.localName === 'form' ? element : element.form ?? element.closest('form');
  if (!form) throw new Refusal(`ONSUBMIT found no form at <${element.localName}>`);
  const buttons = [...document.querySelectorAll('button, input')].filter(
    button => button.form === form && button.type === 'submit' && !button.disabled);
  HTMLFormElement.prototype.requestSubmit.call(form, buttons.includes(element) ? element : buttons[0]);
  return {};
}

const scrolls = element => element.scrollHeight > element.clientHeight + 1
  && (element === document.scrollingElement || /auto|scroll/.test(getComputedStyle(element).overflowY));

// An app often scrolls a pane that fills the window, and not the page.
function pageScroller() {
  const middle = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  return [document.scrollingElement, ...lineOf(middle).reverse()].find(scrolls) ?? document.scrollingElement;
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
  moved = moveTo(end) || moved;
  // Where nothing moves, a page that scrolls by its own code may be waiting for the wheel.
  const wheeled = element ?? document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  const listens = [window, document, ...lineOf(wheeled)].some(target => listensFor(target, 'wheel'));
  const point = !moved && listens && wheeled && visiblePoint(wheeled);
  if (point) work.frameWanted = true;
  return point ? {point, wheel: screen * 0.8} : {scrolled: moved};
}

// The page changes of a Serrano action, by their jQuery names.
const EDITS = {
  text: (element, text) => element.textContent = text,
  html: (element, html) => element.innerHTML = html,
  attr: (element, name, value) => element.setAttribute(name, value),
  removeAttr: (element, names) => names.split(/\s+/).forEach(name => element.removeAttribute(name)),
  addClass: (element, names) => element.classList.add(...names.split(/\s+/).filter(Boolean)),
  removeClass: (element, names = element.className) => element.classList.remove(...names.split(/\s+/).filter(Boolean)),
  remove: element => element.remove(),
  empty: element => element.replaceChildren(),
  append: (element, html) => element.insertAdjacentHTML('beforeend', html),
  prepend: (element, html) => element.insertAdjacentHTML('afterbegin', html),
  before: (element, html) => element.insertAdjacentHTML('beforebegin', html),
  after: (element, html) => element.insertAdjacentHTML('afterend', html),
  replaceWith: (element, html) => element.outerHTML = html,
};

const EVENTS = {
  ONCLICK: (element, action) => element.localName === 'option' ? change(element, action) : point(element, 1, action),
  ONDBLCLICK: (element, action) => point(element, 2, action),
  ONMOUSEOVER: (element, action) => point(element, 0, action),
  ONCHANGE: change,
  ONKEYPRESS: (element, {value}) => {
    if (element) focus(element);
    return {key: value};
  },
  ONSUBMIT: submit,
  ONSCROLL: scrollToEnd,
  URL: (_, {value}) => value === location.href && !value.includes('#') ? location.reload() : location.assign(value),
  EDIT: (element, {value: [operation, ...args]}) => void EDITS[operation](element, ...args),
  // What a stream brings cannot be recorded, so a replay has to wait for it again.
  PASS: async (_, {value, replayed}) => {
    if (replayed && (work.streams || work.workers)) await new real.Promise(resolve => real.setTimeout(resolve, value));
    letTimePass(value);
  },
  SETTLE: () => {},
};

const LINK_EVENTS = [...POINTER_EVENTS, ...HOVER_EVENTS, 'focus', 'focusin'];

// Whether a click on the element reaches none of the page's code, so that its link is all that it does.
function clicksPlainly(element) {
  const watched = (target, types) => types.some(type => listensFor(target, type));
  return !watched(window, LEAVING_EVENTS) && !watched(document, LEAVING_EVENTS)
    && !(window.navigation && watched(navigation, ['navigate']))
    && ![window, document, ...lineOf(element), element.getRootNode(), ...element.querySelectorAll('*')].some(
      target => watched(target, LINK_EVENTS));
}
