// Real animation frames, for what only they deliver. The page's requestAnimationFrame does not need them.

import {move} from '../core/move.js';
import {nextTask, real} from '../core/real.js';
import {begin, hold, work} from '../core/work.js';
import {wrap} from '../core/wrap.js';
import {API_PATIENCE_MS, DRAW_PATIENCE_MS} from '../limits.js';
import {HORIZON_MS} from '../settings.js';
import {changes, shadowRoots} from '../tree/mutations.js';

export const layout = {isWatched: false, hasScrolled: false};
let wasDrawn = false;

// An observer of our own is told in the same task as the page's, after the frame's scroll and resize events.
export const nextFrame = () => new real.Promise(resolve => {
  move.usedLayout = wasDrawn = true;
  const observer = new real.IntersectionObserver(() => { observer.disconnect(); resolve(null); });
  real.observe.call(observer, document.documentElement);
  real.setTimeout(resolve, DRAW_PATIENCE_MS);
}).then(nextTask);

// Observers and scroll listeners hear from real frames only.
export const observed = new Set();
for (const observer of [IntersectionObserver, ResizeObserver]) {
  wrap(observer.prototype, 'observe', (observe, self, args) => {
    layout.isWatched = work.frameWanted = true;
    if (observer === IntersectionObserver) observed.add(args[0]);
    return observe.apply(self, args);
  });
}

// A view transition waits for pictures of the page, which may never be drawn. Skipped, it makes its update at once.
for (const owner of [Document.prototype, Element.prototype]) {
  wrap(owner, 'startViewTransition', (start, self, [options]) => {
    const update = typeof options === 'function' ? options : options?.update, called = begin(API_PATIENCE_MS);
    const transition = start.call(self, {types: options?.types, update: () => (called(), update?.())});
    transition.skipTransition();
    transition.ready.catch(() => {});
    transition.updateCallbackDone.then(() => hold(transition.finished, API_PATIENCE_MS), () => {});
    return Object.defineProperty(transition, 'ready', {value: transition.updateCallbackDone});
  });
}

for (const [owner, name] of [[Element.prototype, 'animate'], [Animation.prototype, 'play'], [Animation.prototype, 'reverse']]) {
  wrap(owner, name, (start, self, args) => {
    changes.unchecked = true;
    return start.apply(self, args);
  });
}

// CSS transitions and animations run in real time, so they are ended at once. An endless one would only cost frames.
function finishAnimations() {
  const roots = [document, ...shadowRoots.values().filter(root => root.isConnected)];
  for (const animation of roots.flatMap(root => root.getAnimations())) {
    if (animation.playState !== 'running') continue;
    const end = Number(animation.effect?.getComputedTiming().endTime);
    if (end === Infinity) animation.pause();
    if (!(end <= HORIZON_MS)) continue;
    if (animation.playbackRate) animation.finish();
    work.frameWanted = true;
  }
}

export function needsFrame() {
  if (move.playback && !move.playback.take.layout) return false;
  if (changes.unchecked) {
    changes.unchecked = false;
    work.frameWanted ||= layout.isWatched;
    work.frameWanted ||= !wasDrawn && Boolean(document.querySelector('[autofocus]'));
    finishAnimations();
  }
  return work.frameWanted;
}
