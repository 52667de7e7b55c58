// Hears the crawler's input before the page does.

import {listen} from '../core/real.js';

export const POINTER_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick'];
export const FOCUS_EVENTS = ['blur', 'focusout', 'focus', 'focusin'];

const interceptors = new Map();
const runInterceptor = event => interceptors.get(event.type)?.(event);

// Listens ahead of the page, until the returned function is called.
export function intercept(types, listener) {
  for (const type of types) {
    interceptors.set(type, listener);
    listen(window, type, runInterceptor, true);  // again each time, since document.open() drops listeners
  }
  return () => types.forEach(type => interceptors.delete(type));
}
intercept([...POINTER_EVENTS, ...FOCUS_EVENTS, 'input'])();
