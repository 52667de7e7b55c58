// The browser's own functions, taken before the page or this script replaces them.

export const real = {
  requestFrame: requestAnimationFrame.bind(window), postTask: scheduler.postTask.bind(scheduler),
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  observe: IntersectionObserver.prototype.observe,
  now: performance.now.bind(performance),
  dateNow: Date.now,
  timeOrigin: performance.timeOrigin,
  listen: EventTarget.prototype.addEventListener,
  post: MessagePort.prototype.postMessage,
  then: Promise.prototype.then,
  fetch: window.fetch.bind(window),
  openXhr: XMLHttpRequest.prototype.open,
  sendXhr: XMLHttpRequest.prototype.send,
  Date, Error, Promise, MessageChannel, MutationObserver, IntersectionObserver,
};
export const listen = (target, type, listener, options) => real.listen.call(target, type, listener, options);

// In a sandboxed frame that may not run scripts, no listener or task of ours runs either.
export const CAN_RUN = !matchMedia('(scripting: none)').matches;

// For one caller at a time.
const channel = new MessageChannel();
export const nextTask = () => new real.Promise(resolve => {
  channel.port1.onmessage = resolve;
  real.post.call(channel.port2, 0);
});
