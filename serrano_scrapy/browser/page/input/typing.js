// ONCHANGE with text: into a field, or into an editor that keeps a document of its own.

import {move} from '../core/move.js';
import {FOCUS_EVENTS, intercept} from './intercept.js';
import {scrolling} from './scroll.js';

const SET_DIRECTLY = ['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range', 'hidden'];

export const fire = (element, ...types) => types.forEach(
  type => element.dispatchEvent(new Event(type, {bubbles: true, composed: true})));

export function focus(element) {
  scrolling(element, () => element.focus());
  return element.getRootNode().activeElement === element;
}

export const isEditor = element => Boolean(element.isContentEditable || element.editContext);

function setDirectly(element, value) {
  // Frameworks watch the element's own `value`, and drop an event that follows a write to it.
  const prototype = element.localName === 'textarea' ? HTMLTextAreaElement.prototype : HTMLInputElement.prototype;
  Object.getOwnPropertyDescriptor(prototype, 'value').set.call(element, value);
  fire(element, 'input', 'change');
  return {};
}

// Whether the page's code took the event for itself.
const takes = (element, event) => !element.dispatchEvent(event);
const TO_THE_PAGE = {bubbles: true, cancelable: true, composed: true};

// An editor shows only a part of its document, and only it can select all.
function selectsAllItself(element) {
  const modifier = /Mac/.test(navigator.platform) ? {metaKey: true} : {ctrlKey: true};
  const key = {key: 'a', code: 'KeyA', keyCode: 65, which: 65, ...modifier, ...TO_THE_PAGE};
  const taken = takes(element, new KeyboardEvent('keydown', key));
  element.dispatchEvent(new KeyboardEvent('keyup', key));
  return taken;
}

// Typed, the text would gain closing brackets, indents and completions.
function takesPaste(element, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  return takes(element, new ClipboardEvent('paste', {clipboardData, ...TO_THE_PAGE}));
}

// Leaving the field gives its trusted change event. The page is not told, so that its suggestions stay open.
function commit(element) {
  if (element.getRootNode().activeElement !== element) return;
  const stop = intercept(FOCUS_EVENTS, event => event.stopImmediatePropagation());
  element.blur();
  element.focus({preventScroll: true});
  stop();
}

const typed = value => value ? {text: value} : {key: 'Delete'};

async function replaceDocument(element, value, pause) {
  move.afterInput = () => {};  // so that it is replayed in full
  await pause();  // an editor hears late of focus and selection
  if (!selectsAllItself(element)) getSelection().selectAllChildren(element);
  await pause();
  return value && takesPaste(element, value) ? {} : typed(value);
}

export function typeInto(element, value, pause) {
  if (isEditor(element)) {
    focus(element);
    return replaceDocument(element, value, pause);
  }
  if (SET_DIRECTLY.includes(element.type) || element.readOnly || !focus(element)) return setDirectly(element, value);
  // Some editors take their keys from a text area that cannot be seen.
  if (element.localName === 'textarea' && selectsAllItself(element)) return replaceDocument(element, value, pause);
  element.select();
  move.afterInput = () => commit(element);
  return typed(value);
}
