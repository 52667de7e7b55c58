// Real animation frames, for what only they deliver. The page's requestAnimationFrame does not need them.

const FRAME_PATIENCE_MS = window === top ? 3000 : 250;  // a frame that is out of view is not drawn
let wasDrawn = false;

// An observer of our own is told in the same task as the page's, after the frame's scroll and resize events.
const nextFrame = () => new real.Promise(resolve => {
  turn.usedLayout = wasDrawn = true;
  const observer = new real.IntersectionObserver(() => { observer.disconnect(); resolve(); });
  real.observe.call(observer, document.documentElement);
  real.setTimeout(resolve, FRAME_PATIENCE_MS);
}).then(nextTask);

// Observers and scroll listeners hear from real frames only.
const observed = new Set();
let watchesLayout = false;
for (const observer of [IntersectionObserver, ResizeObserver]) {
  wrap(observer.prototype, 'observe', (observe, self, args) => {
    watchesLayout = work.frameWanted = true;
    if (observer === IntersectionObserver) observed.add(args[0]);
    return observe.apply(self, args);
  });
}

// A dialog's close event comes with the next frame.
const closesDialog = ({attributeName, target}) => attributeName === 'open' && target.localName === 'dialog' && !target.open;

wrap(Document.prototype, 'startViewTransition', (start, self, args) => {
  const transition = start.apply(self, args);
  transition.ready.then(finishAnimations, () => {});
  hold(transition.finished, WORKER_PATIENCE_MS).catch(() => {});
  return transition;
});

wrap(Element.prototype, 'animate', (animate, self, args) => {
  mutated = true;
  return animate.apply(self, args);
});

// CSS transitions and animations run in real time, so they are ended at once. An endless one would only cost frames.
function finishAnimations() {
  for (const animation of document.getAnimations()) {
    if (animation.playState !== 'running') continue;
    const end = animation.effect?.getComputedTiming().endTime;
    if (end === Infinity) animation.pause();
    if (!(end <= HORIZON_MS)) continue;
    if (animation.playbackRate) animation.finish();
    work.frameWanted = true;
  }
}

function needsFrame() {
  if (playback && !playback.take.layout) return false;
  if (mutated) {
    mutated = false;
    work.frameWanted ||= watchesLayout;
    work.frameWanted ||= !wasDrawn && Boolean(document.querySelector('[autofocus]'));
    finishAnimations();
  }
  return work.frameWanted;
}

let rootStyle = null;

// Layout and hit testing go on as usual in a transparent page, and there is nothing to draw.
function skipPainting() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(':root { opacity: 0 !important }');
  document.adoptedStyleSheets.push(sheet);
  rootStyle = sheet.cssRules[0].style;
  Object.assign(window, {outerWidth: screen.width, outerHeight: screen.height});  // see Window.shrink
}

// Chromium would lay out each page that a replay passes. The content is hidden for just the length of each frame,
// in which none of the page's code runs, and only if it has no focus or scroll position to lose.
function skipFramesOfReplay() {
  real.requestFrame(() => {
    if (!playback || !rootStyle || watchesLayout || hasScrolled) return;
    skipFramesOfReplay();
    if (playback.take.layout || document.querySelector(':focus')) return;
    rootStyle.contentVisibility = 'hidden';
    real.postTask(() => rootStyle.contentVisibility = '', {priority: 'user-blocking'});
  });
}
