// Sockets, event streams, workers and message ports.

import {listen} from '../core/real.js';
import {begin, stir, work} from '../core/work.js';
import {wrap, wrapConstructor} from '../core/wrap.js';
import {BURST_GAP_MS, CONNECT_PATIENCE_MS, MAX_BURST, STREAM_PATIENCE_MS, WORKER_PATIENCE_MS} from '../limits.js';

// Nothing says whether a worker or a socket will answer. Wait a while, and not again for one that kept silent.
function expectAnswers(peer, patience, sender) {
  const waiting = [];
  let silent = false, burstLeft = 0;
  const expect = () => silent || waiting.push(begin(patience, () => { silent = true; waiting.shift(); }));
  let greeting = begin(patience);
  listen(peer, 'message', () => {
    if (greeting || waiting.length) burstLeft = MAX_BURST;
    if (burstLeft-- > 0) begin(BURST_GAP_MS);
    greeting?.();
    greeting = null;
    waiting.shift()?.();
  });
  for (const type of ['error', 'close']) listen(peer, type, () => [greeting, ...waiting.splice(0)].forEach(end => end?.()));
  wrap(peer, sender, (send, self, args) => { expect(); return send.apply(self, args); });
}
wrapConstructor('Worker', worker => {
  work.workers = true;
  expectAnswers(worker, WORKER_PATIENCE_MS, 'postMessage');
});
wrapConstructor('SharedWorker', worker => {
  work.workers = true;
  expectAnswers(worker.port, WORKER_PATIENCE_MS, 'postMessage');
});
for (const [name, sender] of [['WebSocket', 'send'], ['EventSource']]) {
  wrapConstructor(name, target => {
    work.streams = true;
    const connected = begin(CONNECT_PATIENCE_MS);
    for (const type of ['open', 'error']) listen(target, type, connected);
    expectAnswers(target, STREAM_PATIENCE_MS, sender);
  });
}

wrap(MessagePort.prototype, 'postMessage', (post, self, args) => { stir(); return post.apply(self, args); });
for (const type of ['message', 'hashchange', 'popstate']) listen(window, type, stir, true);
