// Finds an event's element and readies it. The crawler then sends the trusted input that this asks for.

import {Refusal} from '../tree/locate.js';
import {runCode} from './code.js';
import {change, fieldsOf} from './fields.js';
import {point} from './pointer.js';
import {scrollToEnd} from './scroll_to_end.js';
import {focus} from './typing.js';

export const isDisabled = element => element.matches(':disabled, [aria-disabled=true]');

async function drag(element, event) {
  const readied = await point(element, 0, event);
  if (readied && !readied.point) throw new Refusal(`ONDRAG cannot reach the <${element.localName}>`);
  return readied && {...readied, drag: event.value.split(',').map(Number)};
}

// Keys go to the field inside a component, or wherever the focus is.
function press(element, {value}) {
  if (element && !focus(element)) fieldsOf(element).some(focus);
  return {key: value};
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
  ONKEYPRESS: press,
  ONDRAG: drag,
  ONSUBMIT: submit,
  ONSCROLL: scrollToEnd,
  URL: (_, {value}) => value === location.href && !value.includes('#') ? location.reload() : location.assign(value),
  EDIT: (element, {value: [operation, ...args]}) => void EDITS[operation](element, ...args),
  CODE: runCode,
  SETTLE: () => {},
};
