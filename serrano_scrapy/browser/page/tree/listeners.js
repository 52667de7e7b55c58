// Which events the page listens for, and where.

import {real} from '../core/real.js';
import {lineOf} from './paths.js';

const listened = new WeakMap();  // event target -> the types that the page listens for on it
const listenedAnywhere = new Set();
const hooks = new Map();

/**
 * The hook runs just before the page's listener is added.
 * @param {string[]} types
 * @param {(target: EventTarget, type: string) => void} hook
 */
export function whenListenedFor(types, hook) {
  for (const type of types) hooks.set(type, hook);
}

EventTarget.prototype.addEventListener = function addEventListener(type, listener, options = undefined) {
  const target = this ?? window;
  hooks.get(type)?.(target, type);
  listenedAnywhere.add(type);
  if (!listened.get(target)?.add(type)) listened.set(target, new Set([type]));
  return real.listen.call(target, type, listener, options);
};

export const listensFor = (target, type) => Boolean(listened.get(target)?.has(type) || target['on' + type]);
export const mayHear = (element, types) => types.some(
  type => listenedAnywhere.has(type) || [window, document, ...lineOf(element)].some(target => target['on' + type]));
