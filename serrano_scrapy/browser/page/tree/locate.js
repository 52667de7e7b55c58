// Finds again the element that a locator describes. dom/locator.py makes them, by the same rules.

import {dumpDocument, shadowRootOf} from '../../../dom/dump.js';
import {elementAt, pathOf} from './paths.js';
import {snapshots} from './snapshots.js';
import {volatileElements} from './volatile.js';

// Why an event cannot be issued, in words for the user.
export class Refusal extends Error {}

const LOCATOR_TEXT = 200;
const TEXTLESS = ['script', 'style', 'noscript', 'template', 'textarea'];

// The first letters of the element's text, without white space and without what changes by itself.
export function leadingText(element) {
  let text = '';
  const walk = parent => {
    if (TEXTLESS.includes(parent.localName) || volatileElements.get(parent)) return;
    for (const holder of [shadowRootOf(parent), parent]) {
      for (let node = holder?.firstChild; node && text.length < LOCATOR_TEXT; node = node.nextSibling) {
        if (node.nodeType === Node.ELEMENT_NODE) walk(node);
        else if (node.nodeType === Node.TEXT_NODE && !volatileElements.has(parent)) text += node.data.replace(UNCOMPARED, '');
      }
    }
  };
  walk(element);
  return text.slice(0, LOCATOR_TEXT);
}
const UNCOMPARED = /[^!-~\u00a1-\ud7ff]+/g;

function fits(element, {tag, attributes, text, up, around}) {
  if (!element || (tag && element.localName.toLowerCase() !== tag)) return false;
  const attribute = name => Element.prototype.getAttribute.call(element, name)?.replace(UNCOMPARED, '');
  if (Object.entries(attributes).some(([name, value]) => attribute(name)?.slice(0, LOCATOR_TEXT) !== value)) return false;
  let record = element;
  for (let level = 0; level < up && record; level++) record = record.parentElement ?? record.getRootNode().host;
  return leadingText(element) === text && (!up || (Boolean(record) && leadingText(record) === around));
}

// Off its path, only an element that nothing else could be taken for will do.
function theOnly(locator) {
  let fitting = locator.alike ? [] : dumpDocument(false).elements.filter(each => fits(each, locator));
  if (fitting.length > 1) fitting = fitting.filter(each => pathOf(each).length === locator.path.length);
  return fitting.length === 1 ? fitting[0] : null;
}

function search(locator) {
  const element = elementAt(locator.path);
  return fits(element, locator) ? element : theOnly(locator);
}

// A list may number its rows by their place in view.
export const searchAfterScrolling = locator => search(locator) ?? (locator.text ? theOnly({...locator, attributes: {}}) : null);

// `retried`: the page has scrolled since, and a list may have given the element that was read to another row.
export function locate(locator, retried = false) {
  const read = snapshots.get(locator.serial)?.[locator.position];
  const known = read?.isConnected ? read : null;
  const element = retried && !fits(known, locator) ? searchAfterScrolling(locator) ?? known : known ?? search(locator);
  if (!element) throw new Refusal(`the replica has no <${locator.tag}> like the one that was read`);
  return element;
}
