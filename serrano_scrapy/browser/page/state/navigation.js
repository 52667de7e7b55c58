// Notices when the page leaves, opens a window or starts a download.

import {journey, LEAVING_EVENTS} from '../core/journey.js';
import {move} from '../core/move.js';
import {listen, real} from '../core/real.js';
import {atDocumentStart} from '../core/start.js';
import {tell} from '../core/tell.js';
import {isWeb, toBase64} from '../core/text.js';
import {begin, hold, stir, wake} from '../core/work.js';
import {wrap} from '../core/wrap.js';
import {HISTORY_PATIENCE_MS} from '../limits.js';
import {addTimer} from '../time/timers.js';
import {whenListenedFor} from '../tree/listeners.js';
import {storageAsLeft} from './storage.js';

// The crawler follows a <meta> refresh itself, with and without a browser alike.
function isNativeRefresh(url) {
  const content = document.querySelector('meta[http-equiv=refresh i]')?.getAttribute('content');
  const [, seconds, target] = content?.match(/^\s*([\d.]+)[\s;,]*(?:url\s*=\s*)?['"]?([^'"]*)/i) ?? [];
  return real.now() >= Number(seconds) * 1000 && document.readyState === 'complete'
    && URL.parse(target.trim() || location.href, document.baseURI)?.href === url;
}

async function keepDownload(url, name) {
  if (isWeb(url)) return journey.download = {url, name};
  const blob = await (await real.fetch(url)).blob();
  journey.download = {url: location.href, name, type: blob.type, body: toBase64(await blob.arrayBuffer())};
}

// A file that the page has made and only shows, as it would a PDF, is a download too.
const isMadeFile = url => url?.startsWith('blob:');

// This kind of download fires no navigate event.
const keepDataLink = link => link.href.startsWith('data:') && hold(keepDownload(link.href, link.download));

// The page wanted to leave between two moves, when it is being read. It may once real time passes.
let putOff = null;
export function resumeNavigation() {
  putOff?.();
  putOff = null;
}

// The crawler holds back the window's next document meanwhile: one in another process would not wait for this one.
async function tellWhatIsLeft() {
  if (window === top) tell({packing: true});
  try {
    await real.postTask(() => {});  // the page may go on writing after it has asked to leave
    const left = journey.leaving && await storageAsLeft();
    if (left && journey.leaving) tell({origin, left});
  } finally {
    if (window === top) tell({packing: false});
  }
}

function onNavigate(event) {
  const {url, sameDocument} = event.destination;
  if (move.trial) {
    const isPlain = !sameDocument && !event.formData && event.downloadRequest === null && !isMadeFile(url);
    move.trial.destinations.push(isPlain ? url : 'elsewhere');
    event.preventDefault();
  } else if (event.downloadRequest !== null || (isMadeFile(url) && window === top && !sameDocument)) {
    event.preventDefault();
    hold(keepDownload(url, event.downloadRequest ?? ''));
  } else if (sameDocument) {
    stir();
  } else if (journey.retired || journey.stays || isNativeRefresh(url)) {
    event.preventDefault();
  } else if (!move.active && window === top) {
    event.preventDefault();
    const form = event.formData && (event.sourceElement?.form ?? event.sourceElement);
    putOff = form ? () => HTMLFormElement.prototype.submit.call(form) : () => location.assign(url);
  } else if (!isWeb(url) && window === top) {
    event.preventDefault();
    journey.refused = url;
  } else {
    journey.leaving = true;
    tellWhatIsLeft();
    wake();
  }
}

atDocumentStart(() => {
  if (!window.navigation) return;
  listen(navigation, 'navigate', onNavigate);
  // A router took the navigation over, or the page cancelled it.
  listen(navigation, 'currententrychange', () => journey.leaving = false);
});

wrap(window, 'open', (open, self, args) => {
  if (move.trial) return move.trial.destinations.push('a window') && null;
  const url = args[0] ? URL.parse(args[0], document.baseURI)?.href : 'about:blank';
  if (isMadeFile(url)) {
    hold(keepDownload(url, ''));
    return null;
  }
  if (!isWeb(url) && !/^(about|javascript):/.test(url)) {
    journey.refused = url;
    return null;
  }
  if (!isKnownTarget(args[1] || '_blank')) journey.isOpener = ++journey.windows > 0;
  return open.apply(self, args);
});

function isKnownTarget(name) {
  if (['', '_self', '_parent', '_top'].includes(name.toLowerCase()) || name === window.name) return true;
  try {
    return name !== '_blank' && Boolean(top.document.querySelector(`:is(iframe, frame)[name="${CSS.escape(name)}"]`)
      || parent.frames[name]);
  } catch {
    return name !== '_blank';
  }
}

// A link or form for a new window gives the same page in this one, at a fraction of the cost.
function keepInTab(element, event) {
  const target = element.getAttribute('target');
  const name = target ?? document.querySelector('base[target]')?.getAttribute('target') ?? '';
  // No navigate event tells of a navigation in a frame of another origin.
  if (!['', '_self'].includes(name) && top.length) {
    addTimer('timeout', () => journey.elsewhere ||= !event?.defaultPrevented, 0, []);
  }
  if (isKnownTarget(name)) return;
  element.setAttribute('target', '_top');
  real.setTimeout(() => target === null ? element.removeAttribute('target') : element.setAttribute('target', target));
}
listen(window, 'click', event => {
  const link = event.composedPath().find(node => node.matches?.('a[href], area[href]'));
  if (typeof link?.href !== 'string') return;
  if (link.hasAttribute('download')) return keepDataLink(link);
  if (isWeb(link.href) || isMadeFile(link.href)) return keepInTab(link, event);
  // The browser drops a click on a file: link without an event.
  if (!/^(javascript|about):/.test(link.href)) addTimer('timeout', () => event.defaultPrevented || (journey.refused = link.href), 0, []);
}, true);
listen(window, 'submit', event => { stir(); keepInTab(event.target, event); }, true);
wrap(HTMLFormElement.prototype, 'submit', (submit, self) => { stir(); keepInTab(self); submit.call(self); });
wrap(HTMLElement.prototype, 'click', (click, self) => {
  if (!self.isConnected && self.localName === 'a') {
    if (self.hasAttribute('download')) keepDataLink(self); else if (isWeb(self.href) || isMadeFile(self.href)) keepInTab(self);
  }
  click.call(self);
});

// A tab's history holds other branches' pages, so a step back out of this document goes to its referrer.
function goBy(steps, go) {
  const entry = window.navigation?.entries()[navigation.currentEntry.index + steps];
  if (!steps) return location.reload();
  if (entry?.sameDocument) {
    listen(window, 'popstate', begin(HISTORY_PATIENCE_MS), {once: true});
    return go.call(history, steps);
  }
  if (steps < 0 && document.referrer) location.assign(document.referrer);
}
const realGo = History.prototype.go;
Object.assign(History.prototype, {
  go: steps => goBy(steps | 0, realGo), back: () => goBy(-1, realGo), forward: () => goBy(1, realGo),
});

Object.defineProperty(History.prototype, 'length', {
  get: () => (window.navigation?.entries().filter(entry => entry.sameDocument).length || 1) + (document.referrer ? 1 : 0),
});

// Added just ahead of the page's own listener, since one that is there for no reason slows every navigation.
const silenceIfRetired = event => journey.retired && event.stopImmediatePropagation();
whenListenedFor(LEAVING_EVENTS, (_, type) => listen(window, type, silenceIfRetired, true));

// The tab goes to another branch: this document must leave no trace as it unloads.
export function retire() {
  journey.retired = true;
  window.name = '';
  for (const type of LEAVING_EVENTS) window['on' + type] = document['on' + type] = null;
  document.querySelectorAll('iframe, frame').forEach(frame => frame.remove());
}
