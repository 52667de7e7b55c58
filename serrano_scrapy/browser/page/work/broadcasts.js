// A message on a BroadcastChannel travels through the browser, even to another channel of the same document.

import {listen} from '../core/real.js';
import {begin, stir} from '../core/work.js';
import {wrap, wrapConstructor} from '../core/wrap.js';
import {API_PATIENCE_MS} from '../limits.js';

const channels = new Map();  // channel -> the ends of the waits for messages that are on their way to it

wrapConstructor('BroadcastChannel', channel => {
  channels.set(channel, []);
  listen(channel, 'message', () => {
    stir();
    channels.get(channel)?.shift()?.();
  });
  wrap(channel, 'postMessage', (post, self, args) => {
    post.apply(self, args);
    for (const [other, waits] of channels) if (other !== channel && other.name === channel.name) waits.push(begin(API_PATIENCE_MS));
  });
  wrap(channel, 'close', (close, self) => {
    close.call(self);
    channels.get(channel)?.forEach(end => end());
    channels.delete(channel);
  });
});
