// Scripts, styles, modules, frames and images that the page loads after its own load event.

import {listen, real} from '../core/real.js';
import {atDocumentStart} from '../core/start.js';
import {isWeb} from '../core/text.js';
import {wrapAccessor} from '../core/wrap.js';
import {LOAD_PATIENCE_MS} from '../limits.js';
import {BARRIER_PATH, LOADS_IMAGES} from '../settings.js';
import {whenListenedFor} from '../tree/listeners.js';
import {shadowFrameHooks, shadowFrames, watchDeclaredRoots} from '../tree/mutations.js';

const loadedTags = new WeakMap();  // with the URL that each has loaded
const urlOf = tag => tag.src ?? tag.href;
const isLoaded = tag => loadedTags.get(tag) === urlOf(tag);
const noteLoaded = ({target}) => loadedTags.set(target, urlOf(target));
const knownScripts = new Set();
const awaitedImages = new Set();
const announcedImages = new WeakMap();
const scriptUrls = [];  // of those that have come, from the network or a cache, since the last check
export const codeTraits = new Set();  // what answers.py has seen in the page's code

function noteResources(entries) {
  for (const entry of entries) {
    for (const {name, description} of entry.serverTiming) if (name === 'serrano-code') codeTraits.add(description);
    if (entry.initiatorType === 'script') scriptUrls.push(entry.name);
  }
}
const resources = new PerformanceObserver(list => noteResources(list.getEntries()));

atDocumentStart(() => {
  resources.observe({type: 'resource', buffered: true});
  noteResources(performance.getEntriesByType('navigation'));
  for (const type of ['load', 'error']) listen(document, type, noteLoaded, true);
  if (codeTraits.has('declares-roots')) listen(document, 'DOMContentLoaded', () => watchDeclaredRoots(document));
});

// A load event does not leave its shadow root.
shadowFrameHooks.push(frame => listen(frame, 'load', noteLoaded));

const loadOf = tag => new real.Promise(resolve => {
  for (const type of ['load', 'error']) listen(tag, type, resolve);
  real.setTimeout(resolve, LOAD_PATIENCE_MS);
});

// This request queues behind those that the page has made, and the crawler answers it when they have ended.
// That is the only sign of an import(), which no script can wrap.
async function loadsEnded() {
  let urls = [];
  try {
    urls = await (await real.fetch(origin + BARRIER_PATH)).json();
  } catch {
    // A document without an origin of its own cannot ask.
  }
  noteResources(resources.takeRecords());
  return new Set([...urls, ...scriptUrls.splice(0)]);
}

function unloadedTags() {
  const tags = [];
  const loaders = document.querySelectorAll('script[src], link[rel~=stylesheet], link[rel=modulepreload], iframe[src]');
  for (const tag of [...loaders, ...shadowFrames.values().filter(frame => frame.isConnected)]) {
    knownScripts.add(urlOf(tag));
    if (!isLoaded(tag) && isWeb(urlOf(tag))) tags.push(tag);
  }
  return tags;
}

// A preload of a module that is on its way ends when it is compiled, and runs nothing.
function compiled(url) {
  const link = Object.assign(document.createElement('link'), {rel: 'modulepreload', href: url});
  const done = loadOf(link);
  loadedTags.set(link, url);
  document.documentElement.append(link);
  return done.then(() => link.remove());
}

// Whether there was anything to wait for.
export async function awaitLoads() {
  noteResources(resources.takeRecords());
  const tags = unloadedTags(), imports = codeTraits.has('imports');
  if (!tags.length && !imports) return false;
  await real.Promise.all(tags.filter(tag => tag.localName === 'iframe').map(loadOf));  // their requests join no queue
  const urls = await loadsEnded();
  const waits = tags.filter(tag => !isLoaded(tag) && urls.has(urlOf(tag))).map(loadOf);
  tags.forEach(tag => loadedTags.set(tag, urlOf(tag)));
  for (const url of imports ? urls : []) {
    if (!knownScripts.has(url)) waits.push(compiled(url));
    knownScripts.add(url);
  }
  await real.Promise.all(waits);
  return tags.length + waits.length > 0;
}

// Images are not fetched, so a page that waits for one is told that it has come.
export function announceImages() {
  if (LOADS_IMAGES) return false;
  let any = false;
  for (const image of [...awaitedImages, ...document.querySelectorAll('img[onload]')]) {
    if (!image.src || announcedImages.get(image) === image.src) continue;
    announcedImages.set(image, image.src);
    awaitedImages.delete(image);
    if (!image.naturalWidth) any = image.dispatchEvent(new Event('load'));
  }
  return any;
}

if (!LOADS_IMAGES) {
  wrapAccessor(HTMLElement.prototype, 'onload', 'set', tag => tag.localName === 'img' && awaitedImages.add(tag));
  HTMLImageElement.prototype.decode = () => real.Promise.resolve();
}

whenListenedFor(['load'], target => target instanceof HTMLImageElement && awaitedImages.add(target));
