// Brings the pointer to an element, past whatever is in the way.

import {LEAVING_EVENTS} from '../core/journey.js';
import {move} from '../core/move.js';
import {CAN_RUN, listen} from '../core/real.js';
import {work} from '../core/work.js';
import {wrapAccessor} from '../core/wrap.js';
import {listensFor, mayHear} from '../tree/listeners.js';
import {leadingText, searchAfterScrolling} from '../tree/locate.js';
import {elementAt, lineOf, pathOf} from '../tree/paths.js';
import {nextFrame} from '../work/drawing.js';
import {FOCUS_EVENTS, intercept, POINTER_EVENTS} from './intercept.js';
import {scrolling} from './scroll.js';

const HOVER_EVENTS = ['mouseover', 'mouseenter', 'pointerover', 'pointerenter'];
const MOVE_EVENTS = [...HOVER_EVENTS, 'mousemove', 'pointermove'];
const CONTROLS = 'a[href], button, input, select, textarea, label';
const SPOTS = [0.5, 0.25, 0.75, 0.05, 0.95];  // across an element, the best first

export const isShown = element => element.checkVisibility({visibilityProperty: true});

// The pointer stays where the last document, or another branch, left it. A page hears of it once it has been moved.
let hasPointer = false;
for (const type of [...MOVE_EVENTS, 'mouseout', 'mouseleave', 'pointerout', 'pointerleave']) {
  listen(window, type, event => event.isTrusted && !hasPointer && event.stopImmediatePropagation(), true);
}

// Whether something inside the element would take a click at this point for itself, as a row's Delete button does.
// A link is left to take it from an element that has no handler of its own.
function isTaken(element, point) {
  const line = lineOf(element.getRootNode().elementFromPoint(...point));
  const inside = line.slice(0, Math.max(line.indexOf(element), 0));
  if (listensFor(element, 'click')) return inside.some(node => node.matches(CONTROLS) || listensFor(node, 'click'));
  return element.childElementCount > 1 && !element.matches(CONTROLS) && inside.some(node => node.matches('button'));
}

export function visiblePoint(element) {
  for (const box of element.getClientRects()) {
    const left = Math.max(box.left, 0), width = Math.min(box.right, innerWidth) - left;
    const top = Math.max(box.top, 0), height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) continue;
    const points = SPOTS.flatMap(y => SPOTS.map(x => [left + x * width, top + y * height]));
    return (element.childElementCount && points.find(point => !isTaken(element, point))) || points[0];
  }
}

// Lets the pointer through whatever covers the point. Null if the element cannot be reached there.
export function uncover(element, spot) {
  const [x, y] = spot;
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

let hovered = null;  // by an imitated pointer

function sendPointer(element, type, init) {
  if (type !== 'click' && !mayHear(element, [type])) return true;
  const travels = !/enter|leave/.test(type), button = /down|up|click/.test(type) ? 0 : -1;
  return element.dispatchEvent(new (/^pointer|^click/.test(type) ? PointerEvent : MouseEvent)(type, {
    bubbles: travels, cancelable: travels, composed: travels, view: window, button,
    pointerId: 1, pointerType: 'mouse', isPrimary: type !== 'click', ...init,
  }));
}

function imitateHover(element, place) {
  const before = hovered?.isConnected ? hovered : null;
  const only = (node, other) => lineOf(node).filter(each => !lineOf(other).includes(each));
  const cross = (node, relatedTarget, bubbling, plain, line) => ['pointer', 'mouse'].forEach(device => {
    sendPointer(node, device + bubbling, {...place, relatedTarget});
    line.filter(each => listensFor(each, device + plain)).forEach(each => sendPointer(each, device + plain, {...place, relatedTarget}));
  });
  if (before && before !== element) cross(before, element, 'out', 'leave', only(before, element));
  if (element && before !== element) cross(element, before, 'over', 'enter', only(element, before).reverse());
  hovered = element;
}

// For an element that no pointer can reach, such as one with no box, and for a replay in the page.
async function imitatePointer(element, clicks, place = {}) {
  // The page's promise callbacks run between real events.
  const send = async (type, init) => sendPointer(element, type, {...place, ...init});
  imitateHover(element, place);
  for (const type of ['pointermove', 'mousemove']) await send(type);
  for (let detail = 1; detail <= clicks; detail++) {
    const withMouse = await send('pointerdown', {buttons: 1});
    if (!withMouse || await send('mousedown', {buttons: 1, detail})) imitateFocus(element);
    await send('pointerup');
    if (withMouse) await send('mouseup', {detail});
    await send('click', {detail});
  }
  if (clicks === 2) await send('dblclick', {detail: 2});
  return {};
}

let focusWasRead = false;
export const readsFocus = () => focusWasRead;
wrapAccessor(Document.prototype, 'activeElement', 'get', () => focusWasRead = true);

function imitateFocus(element) {
  // Focusing lays the page out, which is most of the cost of a replay.
  if (move.playback && !move.playback.take.readsFocus && !mayHear(element, FOCUS_EVENTS)) return;
  const taker = lineOf(element).find(node => node.tabIndex >= 0 || node.hasAttribute('tabindex'));
  if (taker) taker.focus({preventScroll: true}); else /** @type {HTMLElement} */ (document.activeElement)?.blur();
}

// The press goes to the element that it hit the first time, so the page need not be laid out.
async function pressAgain(element, clicks, {press, layout}) {
  hasPointer = false;
  if (layout) (await reachAfterScrolling(element))?.restore();
  return imitatePointer((press && elementAt(press.path)) ?? element, clicks, press?.place);
}

// The page answers the scrolling first, or it might draw the element anew between press and release.
async function reachAfterScrolling(element, isReplaced = () => false) {
  const reached = reach(element);
  if (!reached || !work.frameWanted) return reached;
  reached.restore();
  await nextFrame();
  work.frameWanted = false;
  return isReplaced() ? null : reach(element);
}

// A list that scrolls may draw the row anew, or in another of its elements. Gives the test for that.
function watchForReplacement(element, target) {
  const record = lineOf(element)[target.up] ?? element;
  const texts = () => leadingText(element) + leadingText(record), before = texts();
  return () => !element.isConnected || (texts() !== before && (searchAfterScrolling(target) ?? element) !== element);
}

/** @returns {Promise<import('../messages.js').Readied>} */
export async function point(element, clicks, {simulate, target}) {
  if (move.playback) return pressAgain(element, clicks, move.playback.take);
  const isReplaced = watchForReplacement(element, target);
  const reached = !simulate && await reachAfterScrolling(element, isReplaced);
  if (!simulate && !reached && isReplaced()) return void (move.afterInput = () => false);
  if (!reached) return imitatePointer(element, clicks);
  imitateHover(null);
  // A press brings the pointer there too, so a move that nothing listens for is left out.
  const travels = !clicks || mayHear(element, MOVE_EVENTS);
  const away = travels && !hasPointer && element.matches(':hover');
  hasPointer = true;
  // Hovering can move things. A press that lands elsewhere is swallowed, and the event is tried again.
  let pressed = !clicks || !CAN_RUN, missed = false;
  const stop = intercept(POINTER_EVENTS, event => {
    if (!event.isTrusted) return;
    if (event.type === 'pointerdown' && !pressed) {
      pressed = event.composedPath().includes(element);
      missed = !pressed;
      const {clientX, clientY, screenX, screenY} = event;
      if (pressed && clicks === 1) move.press = {path: pathOf(event.composedPath()[0]), place: {clientX, clientY, screenX, screenY}};
    }
    if (missed) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.type === (clicks === 2 ? 'dblclick' : 'click')) {
      reached.restore();
    }
  });
  move.afterInput = () => {
    stop();
    reached.restore();
    return pressed;
  };
  return {point: reached.point, clicks, move: travels, away};
}

export const LINK_EVENTS = [...POINTER_EVENTS, ...HOVER_EVENTS, 'focus', 'focusin'];

// Whether a click on the element reaches none of the page's code, so that its link is all that it does.
export function clicksPlainly(element) {
  const watched = (target, types) => types.some(type => listensFor(target, type));
  return !watched(window, LEAVING_EVENTS) && !watched(document, LEAVING_EVENTS)
    && !(window.navigation && watched(navigation, ['navigate']))
    && ![window, document, ...lineOf(element), element.getRootNode(), ...element.querySelectorAll('*')].some(
      target => watched(target, LINK_EVENTS));
}
