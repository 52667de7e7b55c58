// Waits for the page's promise callbacks alone, at a fraction of the cost of a task.
// The browser runs them all between two listeners of one event, so one message serves many waits.

import {WAITS_PER_TASK} from '../limits.js';
import {listen, real} from './real.js';

let channel = null, waiter = null, waitsLeft = 0;

function openChannel() {
  channel = new real.MessageChannel();
  for (let left = WAITS_PER_TASK - 1; left >= 0; left--) listen(channel.port1, 'message', event => release(event, left));
  channel.port1.onmessage = () => {};  // starts the port
}

function release(event, left) {
  const resolve = waiter;
  waiter = null;
  waitsLeft = resolve ? left : 0;
  if (resolve) resolve(); else event.stopImmediatePropagation();
}

/** @returns {Promise<void>} */
export const afterMicrotasks = () => new real.Promise(resolve => {
  if (!channel) openChannel();
  waiter = resolve;
  if (!waitsLeft) real.post.call(channel.port2, 0);
});
