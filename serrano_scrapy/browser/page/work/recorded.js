// Hands the page the recorded replies of a move that is replayed in the page.

import {move} from '../core/move.js';
import {real} from '../core/real.js';
import {fromBase64, isWeb} from '../core/text.js';
import {work} from '../core/work.js';

function awaitRecorded(method, url) {
  return new real.Promise(resolve => move.playback.waiting.push({key: `${method.toUpperCase()} ${url.split('#')[0]}`, resolve}));
}

// Once the page waits for nothing else, gives it the next reply. Says whether there was a request.
export function answerRecorded() {
  if (!move.playback?.waiting.length || work.open - work.graces > move.playback.waiting.length) return false;
  const {replies, waiting} = move.playback, askerOf = reply => waiting.findIndex(({key}) => key === reply.key);
  const next = replies.findIndex(reply => askerOf(reply) >= 0);
  const [reply] = next < 0 ? [] : replies.splice(next, 1);
  move.playback.diverged ||= !reply;
  waiting.splice(reply ? askerOf(reply) : 0, 1)[0].resolve(reply);
  return true;
}

export async function fetchRecorded(args) {
  const request = new Request(args[0], args[1]);
  if (!isWeb(request.url)) return real.fetch(request);
  request.signal.throwIfAborted();
  const reply = await awaitRecorded(request.method, request.url);
  request.signal.throwIfAborted();
  if (!reply) throw new TypeError('Failed to fetch');
  const {status, statusText, headers, body, url} = reply;
  const received = response => Object.defineProperties(response, {
    url: {value: url},
    type: {value: url.startsWith(origin + '/') ? 'basic' : 'cors'},
    clone: {value: () => received(Response.prototype.clone.call(response))},
  });
  return received(new Response(body ? fromBase64(body) : null, {status, statusText, headers}));
}

export const xhrUrls = new WeakMap();  // request -> how it was last opened
export const RECORDED_XHR_PARTS = ['status', 'statusText', 'responseURL', 'getResponseHeader', 'getAllResponseHeaders'];

// A data: URL is loaded within the renderer, and gives the page its usual events.
export async function sendRecorded(xhr, opened) {
  const reply = await awaitRecorded(opened.method, new URL(opened.url, document.baseURI).href);
  if (xhrUrls.get(xhr) !== opened) return;
  const headers = new Headers(reply?.headers);
  real.openXhr.call(xhr, 'GET', reply ? `data:${headers.get('content-type') ?? ''};base64,${reply.body}` : 'about:invalid', true);
  const values = reply ? [reply.status, reply.statusText, reply.url, name => headers.get(name),
    () => Array.from(headers, ([name, value]) => `${name}: ${value}\r\n`).join('')] : [];
  values.forEach((value, n) => Object.defineProperty(xhr, RECORDED_XHR_PARTS[n], {value, configurable: true}));
  real.sendXhr.call(xhr);
}
