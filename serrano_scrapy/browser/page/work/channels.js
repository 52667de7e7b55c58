// Sockets, event streams, workers and message ports.

import {listen} from '../core/real.js';
import {begin, stir} from '../core/work.js';
import {wrap, wrapConstructor} from '../core/wrap.js';
import {CONNECT_PATIENCE_MS, STREAM_PATIENCE_MS, WORKER_PATIENCE_MS} from '../limits.js';
import {Channel} from './channel.js';

const twins = new WeakMap();  // the two ports of a MessageChannel
wrapConstructor('MessageChannel', ({port1, port2}) => twins.set(port1, port2).set(port2, port1));

// The page has handed a worker the other end of this port.
function talkThrough(port, channel) {
  if (!port) return;
  listen(port, 'message', () => channel.heard());
  wrap(port, 'postMessage', (post, self, args) => { channel.sent(); return post.apply(self, args); });
}

function watchWorker(port) {
  const channel = new Channel('worker', '', WORKER_PATIENCE_MS);
  channel.expect();
  listen(port, 'message', () => channel.heard());
  wrap(port, 'postMessage', (post, self, args) => {
    channel.sent();
    for (const handed of args[1]?.transfer ?? args[1] ?? []) talkThrough(twins.get(handed), channel);
    return post.apply(self, args);
  });
  wrap(port, 'terminate', (terminate, self) => { channel.close(); terminate.call(self); });
  return channel;
}
wrapConstructor('Worker', worker => {
  const channel = watchWorker(worker);
  listen(worker, 'error', () => channel.giveUp());
});
wrapConstructor('SharedWorker', worker => watchWorker(worker.port));

function watchConnection(kind, peer) {
  const channel = new Channel(kind, peer.url, STREAM_PATIENCE_MS), connected = begin(CONNECT_PATIENCE_MS);
  listen(peer, 'open', () => { channel.expect(); connected(); });
  listen(peer, 'message', () => channel.heard());
  listen(peer, 'error', () => { connected(); if (peer.readyState === peer.CLOSED) channel.close(); else channel.giveUp(); });
  listen(peer, 'close', () => channel.close());
  wrap(peer, 'close', (close, self, args) => { connected(); channel.close(); close.apply(self, args); });
  return channel;
}
wrapConstructor('WebSocket', socket => {
  const channel = watchConnection('socket', socket);
  wrap(socket, 'send', (send, self, args) => { channel.sent(); return send.apply(self, args); });
});
wrapConstructor('EventSource', source => {
  const channel = watchConnection('stream', source), named = new Set(['message', 'open', 'error']);
  // Its messages may have types of their own, which only their listeners name.
  wrap(source, 'addEventListener', (add, self, args) => {
    if (!named.has(args[0])) listen(source, args[0], () => channel.heard());
    named.add(args[0]);
    return add.apply(self, args);
  });
});

wrap(MessagePort.prototype, 'postMessage', (post, self, args) => { stir(); return post.apply(self, args); });
for (const type of ['message', 'hashchange', 'popstate']) listen(window, type, stir, true);
