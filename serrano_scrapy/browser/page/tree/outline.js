// The document's content as plain values, to be compared over time. What has not changed is shared with the last one.

import {childrenOf} from '../../../dom/dump.js';
import {mutationHooks} from './mutations.js';

/**
 * @typedef {object} Outline
 * @property {Element} element
 * @property {string} own Its tag, attributes, text and value.
 * @property {Outline[]} children
 * @property {boolean} hasValues A value, here or below, changes without a mutation.
 */

/** @type {Outline | undefined} */
let last;
let touched = new WeakSet();  // with their ancestors
let added = new WeakSet();  // nobody has seen what changed in them while they were out of the document

mutationHooks.push(records => {
  for (const {target, addedNodes} of last ? records : []) {
    for (const node of addedNodes) added.add(node);
    for (let node = target; node; node = node instanceof ShadowRoot ? node.host : node.parentNode) touched.add(node);
  }
});

/** @returns {Outline} */
function outline(element, known) {
  if (known?.element !== element || added.has(element)) known = undefined;
  if (known && !known.hasValues && !touched.has(element)) return known;
  let own = element.localName;
  for (const name of Element.prototype.getAttributeNames.call(element)) {
    own += ` ${name}=${Element.prototype.getAttribute.call(element, name)}`;
  }
  for (const node of element.childNodes) if (node.nodeType === Node.TEXT_NODE) own += node.data;
  const hasValue = typeof element.value === 'string';
  if (hasValue) own += element.value;
  const children = childrenOf(element).map((child, n) => outline(child, known?.children[n]));
  return {element, own, children, hasValues: hasValue || children.some(child => child.hasValues)};
}

export function outlineDocument() {
  last = outline(document.documentElement, last);
  [touched, added] = [new WeakSet(), new WeakSet()];
  return last;
}

/**
 * The paths that differ, each with whether its whole subtree does. Positions stand for elements, since a page that
 * renders again makes new ones.
 * @param {Outline} before
 * @param {Outline} now
 */
export function differences(before, now, path = [], found = []) {
  if (before === now) return found;
  const whole = before.children.length !== now.children.length;
  if (whole || before.own !== now.own) found.push([path, whole]);
  if (!whole) now.children.forEach((child, n) => differences(before.children[n], child, [...path, n], found));
  return found;
}
