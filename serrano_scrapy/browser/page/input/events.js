// Finds an event's element and readies it. The crawler then sends the trusted input that this asks for.

import {move} from '../core/move.js';
import {Refusal} from '../tree/locate.js';
import {FOCUS_EVENTS, intercept} from './intercept.js';
import {point} from './pointer.js';
import {scrolling} from './scroll.js';
import {scrollToEnd} from './scroll_to_end.js';

const SET_DIRECTLY = ['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range', 'hidden'];

const fire = (element, ...types) => types.forEach(
  type => element.dispatchEvent(new Event(type, {bubbles: true, composed: true})));
export const isShown = element => element.checkVisibility({visibilityProperty: true});
export const isDisabled = element => element.matches(':disabled, [aria-disabled=true]');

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
  move.afterInput = () => {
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
  move.afterInput = () => {
    stop();
    if (!changed) choose();
  };
  return getComputedStyle(options[0]).display === 'none' || /Mac/.test(navigator.platform) ? {} : {key: 'ArrowDown'};
}

function change(element, event) {
  if (element.localName === 'label' && element.control) element = element.control;
  const values = [event.value ?? []].flat();
  if (element.localName === 'option') return pick(element.closest('select'), [], [element]);
  if (element.localName === 'select') return pick(element, values);
  if (element.matches('input[type=checkbox i], input[type=radio i]')) {
    const wanted = !/^(false|off|no|0)$/i.test(values[0]) || values[0] === element.value;
    return element.checked === wanted ? {} : point(element, 1, event);
  }
  return typeInto(element, values.join());
}

function submit(element) {
  const form = element.localName === 'form' ? element : element.form ?? element.closest('form');
  if (!form) throw new Refusal(`ONSUBMIT found no form at <${element.localName}>`);
  const buttons = /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll('button, input')]).filter(
    button => button.form === form && button.type === 'submit' && !button.disabled);
  HTMLFormElement.prototype.requestSubmit.call(form, buttons.includes(element) ? element : buttons[0]);
  return {};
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

export const EVENTS = {
  ONCLICK: (element, event) => element.localName === 'option' ? change(element, event) : point(element, 1, event),
  ONDBLCLICK: (element, event) => point(element, 2, event),
  ONMOUSEOVER: (element, event) => point(element, 0, event),
  ONCHANGE: change,
  ONKEYPRESS: (element, {value}) => {
    if (element) focus(element);
    return {key: value};
  },
  ONSUBMIT: submit,
  ONSCROLL: scrollToEnd,
  URL: (_, {value}) => value === location.href && !value.includes('#') ? location.reload() : location.assign(value),
  EDIT: (element, {value: [operation, ...args]}) => void EDITS[operation](element, ...args),
  SETTLE: () => {},
};
