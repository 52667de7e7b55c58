// Saves Chromium the painting and layout that nobody would see.

import {move} from '../core/move.js';
import {real} from '../core/real.js';
import {atDocumentStart} from '../core/start.js';
import {PAINTS} from '../settings.js';
import {layout} from './drawing.js';

let rootStyle = null;

// Layout and hit testing go on as usual in a transparent page, and there is nothing to draw.
function skipPainting() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(':root { opacity: 0 !important }');
  document.adoptedStyleSheets.push(sheet);
  rootStyle = /** @type {CSSStyleRule} */ (sheet.cssRules[0]).style;
  Object.assign(window, {outerWidth: screen.width, outerHeight: screen.height});  // see Window.shrink
}

if (!PAINTS) atDocumentStart(skipPainting);

// Chromium would lay out each page that a replay passes. The content is hidden for just the length of each frame,
// in which none of the page's code runs, and only if it has no focus or scroll position to lose.
export function skipFramesOfReplay() {
  real.requestFrame(() => {
    if (!move.playback || !rootStyle || layout.isWatched || layout.hasScrolled) return;
    skipFramesOfReplay();
    if (move.playback.take.layout || document.querySelector(':focus')) return;
    rootStyle.contentVisibility = 'hidden';
    real.postTask(() => rootStyle.contentVisibility = '', {priority: 'user-blocking'});
  });
}
