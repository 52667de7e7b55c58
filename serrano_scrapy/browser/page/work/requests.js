// fetch and XMLHttpRequest count as open work, but for polls that never end.

import {move} from '../core/move.js';
import {listen, real} from '../core/real.js';
import {tell} from '../core/tell.js';
import {begin, hold, work} from '../core/work.js';
import {wrap, wrapAccessor} from '../core/wrap.js';
import {ERROR_REPLY_MS, LONG_POLL_MS, MAX_RETRIES, MAX_SAME_REQUEST, MIN_POLL_MS, PIPE_MS, STREAM_PATIENCE_MS} from '../limits.js';
import {OPEN_ANSWER, SAME_ANSWER} from '../settings.js';
import {addTimer, isSameTimer, timers, timing} from '../time/timers.js';
import {Channel, noteOutgoing} from './channel.js';
import {watchPolling} from './polling.js';
import {fetchRecorded, RECORDED_XHR_PARTS, sendRecorded, xhrUrls} from './recorded.js';
import {requestKey} from './request_keys.js';
import {expectEnd, expectMessages, noteEnd} from './streams.js';

export const requests = {
  asked: new Map(),  // in this move
  /** @type {import('../time/timers.js').Timer[]} */
  heartbeats: [],
  /** @type {(() => void)[]} */
  heldPolls: [],
};

// Notes a request. A timer that asks for the same thing twice is a heartbeat.
function noteRequest(key) {
  const timer = timing.running;
  if (!requests.asked.has(key)) {
    const byEvent = move.isEvent && (!timer || timer.id >= move.firstTimerId);
    requests.asked.set(key, {answers: 0, slow: false, byEvent, timers: []});
  }
  const asked = requests.asked.get(key);
  asked.timer = timer;
  if (!(timer?.delay >= MIN_POLL_MS)) return asked;
  // An answer that sets a timer to ask again has said "not yet", and the event's result is still to come.
  const isRetry = asked.byEvent && timer.kind === 'timeout' && asked.answers > 0 && asked.answers < MAX_RETRIES;
  if (!isRetry && asked.timers.some(earlier => isSameTimer(earlier, timer))) requests.heartbeats.push(timer);
  asked.timers.push(timer);
  return asked;
}

// A long poll, which is asked again after a slow answer, is endless and holds nothing.
function beginRequest(asked, method, url) {
  const began = real.now(), end = asked.slow ? () => {} : begin();
  const answered = watchPolling(method, url, end);
  noteOutgoing(method);
  return (status, pragma) => {
    answered?.(status);
    // The crawler says so when a URL that only counts up gets the same answer again and again.
    if (pragma === SAME_ANSWER && asked.timer) {
      if (asked.timer.site) requests.heartbeats.push(asked.timer); else timing.notesAllSites = true;
    }
    asked.answers++;
    asked.slow = real.now() - began > LONG_POLL_MS;
    // Asked again at once, from the answer's own callbacks: any later request is an ordinary one.
    if (asked.slow) addTimer('timeout', () => asked.slow = false, 0);
    end();
  };
}

export const hasPausedPolls = () => requests.heldPolls.length > 0 || timers.values().some(timer => timer.parked);

function whenAllowed(asked, send) {
  if (move.trial) move.trial.asked = true;
  else if (asked.answers >= MAX_SAME_REQUEST) requests.heldPolls.push(send);
  else send();
}

// A 404 or 403 is often expected. It is not if the page's code throws at it, which only the crawler is sure to hear.
function noteStatus(status, url) {
  if (status < 400) return;
  tell({errorReply: url});
  begin(ERROR_REPLY_MS, () => tell({errorReply: null}));
}

const streamBodies = new WeakSet();
const wholeResponses = new WeakSet();
const realBody = Object.getOwnPropertyDescriptor(Response.prototype, 'body').get;
wrap(window, 'fetch', (fetch, self, args) => new real.Promise((resolve, reject) => {
  const url = args[0]?.url ?? args[0], asked = noteRequest(requestKey(args[0], args[1]));
  whenAllowed(asked, () => {
    const end = beginRequest(asked, args[1]?.method ?? args[0]?.method ?? 'GET', url);
    real.then.call(move.playback ? fetchRecorded(args) : fetch.apply(window, args), response => {
      const isEventStream = /event-stream/.test(response.headers.get('content-type'));
      if (isEventStream) streamBodies.add(response);
      if (isEventStream || response.headers.get('pragma') === OPEN_ANSWER) {
        expectMessages(realBody.call(response), response.url);
      } else {
        wholeResponses.add(response);
      }
      move.lostRequest ||= response.type.startsWith('opaque');
      noteStatus(response.status, response.url);
      end(response.status, response.headers.get('pragma'));
      resolve(response);
    }, error => {
      move.lostRequest = move.rejected = true;
      end(0);
      reject(error);
    });
  });
}));

for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'formData', 'bytes']) {
  wrap(Response.prototype, name, (read, self) => {
    if (streamBodies.has(self)) return read.call(self);
    if (!wholeResponses.has(self)) noteEnd(realBody.call(self));  // it is only slow: the page waits for all of it
    return hold(self.ok ? read.call(self) : read.call(self).finally(() => noteStatus(self.status, self.url)));
  });
}
wrapAccessor(Response.prototype, 'body', 'get', response => {
  work.graces++;
  begin(PIPE_MS, () => work.graces--);
  if (wholeResponses.has(response)) expectEnd(realBody.call(response));
});

// A request may wait long for its turn in Scrapy. The page's own time-outs follow its clock, which stands meanwhile.
AbortSignal.timeout = delay => {
  const controller = new AbortController();
  addTimer('timeout', () => controller.abort(new DOMException('signal timed out', 'TimeoutError')), delay);
  return controller.signal;
};
Object.defineProperty(XMLHttpRequest.prototype, 'timeout', {value: 0, writable: true, configurable: true});

wrap(XMLHttpRequest.prototype, 'open', (open, self, args) => {
  move.lostRequest ||= self.readyState > 0 && self.readyState < 4;
  xhrUrls.get(self)?.end?.();  // opening again cancels the request with no event
  RECORDED_XHR_PARTS.forEach(name => delete self[name]);
  xhrUrls.set(self, {method: args[0], url: args[1], sync: args.length > 2 && !args[2]});
  return open.apply(self, args);
});
wrap(XMLHttpRequest.prototype, 'send', (send, self, args) => {
  const opened = xhrUrls.get(self);
  if (move.trial) return void (move.trial.asked = true);
  if (!opened || opened.sync || opened.end) return send.apply(self, args);
  const asked = noteRequest(requestKey(opened.url, {body: args[0]}));
  whenAllowed(asked, () => {
    if (move.playback) sendRecorded(self, opened); else send.apply(self, args);
    const end = opened.end = beginRequest(asked, opened.method, opened.url);
    listen(self, 'readystatechange', () => self.readyState > 1 && noteStatus(self.status, self.responseURL));
    listen(self, 'loadend', () => xhrUrls.get(self) === opened && end(self.status, self.getResponseHeader('pragma')));
    for (const type of ['abort', 'error']) listen(self, type, () => move.lostRequest = move.rejected = true);
    listen(self, 'progress', () => /event-stream/.test(self.getResponseHeader('content-type')) && end());
  });
});
// A page that reads a reply which is still coming does not wait for its end.
wrapAccessor(XMLHttpRequest.prototype, 'responseText', 'get', xhr => {
  const opened = xhrUrls.get(xhr);
  if (xhr.readyState !== 3 || !opened || opened.channel || xhr.getResponseHeader('pragma') !== OPEN_ANSWER) return;
  const channel = opened.channel = new Channel('stream', xhr.responseURL, STREAM_PATIENCE_MS);
  listen(xhr, 'progress', () => channel.heard());
  listen(xhr, 'loadend', () => channel.close());
  opened.end?.();
});
