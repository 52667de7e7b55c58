// Notices changes of the DOM, in shadow roots too.

import {shadowRootOf} from '../../../dom/dump.js';
import {real} from '../core/real.js';
import {atDocumentStart} from '../core/start.js';
import {work} from '../core/work.js';
import {wrap} from '../core/wrap.js';
import {attributeChanges} from '../time/rotations.js';
import {timing} from '../time/timers.js';

export const changes = {
  version: Math.floor(real.timeOrigin) * 1000,  // grows with each change
  unchecked: true,  // since layout was last checked
};
export const tickTargets = new Set();  // what the running timer of an endless chain has changed
export const shadowFrames = new Set();
/** @type {((frame: HTMLIFrameElement) => void)[]} */
export const shadowFrameHooks = [];
/** @type {((records: MutationRecord[]) => void)[]} */
export const mutationHooks = [];
let mutations = null;

// A dialog's close event comes with the next frame.
const closesDialog = ({attributeName, target}) => attributeName === 'open' && target.localName === 'dialog' && !target.open;

function noteShadowFrames({addedNodes}) {
  for (const node of addedNodes) {
    if (!(node instanceof HTMLIFrameElement) || node.getRootNode() === document) continue;
    shadowFrames.add(node);
    shadowFrameHooks.forEach(hook => hook(node));
  }
}

function watchMutations(root) {
  mutations ??= new real.MutationObserver(records => {
    changes.unchecked = true;
    changes.version++;
    work.frameWanted ||= records.some(closesDialog);
    attributeChanges(records);
    mutationHooks.forEach(hook => hook(records));
    if (shadowRoots.size) records.forEach(noteShadowFrames);
    if (timing.running?.chain.endless) records.forEach(record => tickTargets.add(record.target));
  });
  mutations.observe(root, {subtree: true, childList: true, attributes: true, characterData: true});
}

export const shadowRoots = new Set();

function watchRoot(root) {
  shadowRoots.add(root);
  watchMutations(root);
  return root;
}

wrap(Element.prototype, 'attachShadow', (attach, self, args) => watchRoot(attach.apply(self, args)));

/**
 * The parser makes the roots that the markup declares without a call of attachShadow.
 * @param {ParentNode} parent
 */
export function watchDeclaredRoots(parent) {
  for (const element of parent.querySelectorAll('*')) {
    const root = shadowRootOf(element);
    if (root) watchDeclaredRoots(watchRoot(root));
  }
}

atDocumentStart(() => watchMutations(document));

// window.length leaves out the frames in shadow roots.
export const hasFrames = () => window.length > 0 || shadowFrames.values().some(frame => frame.isConnected);
