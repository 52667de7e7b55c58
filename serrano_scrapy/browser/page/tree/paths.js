// Ways up and down the tree, through shadow roots.

import {childrenOf, shadowRootOf} from '../../../dom/dump.js';

// A node's own assignedSlot keeps a closed root secret.
function slotOf(node) {
  const root = node.parentElement && shadowRootOf(node.parentElement);
  if (root?.mode !== 'closed') return node.assignedSlot;
  return [...root.querySelectorAll('slot')].find(slot => slot.assignedNodes().includes(node));
}

export const parentOf = node => slotOf(node) ?? node.parentElement ?? node.getRootNode().host;
export const lineOf = node => node ? [node, ...lineOf(parentOf(node))] : [];

export function elementAt(path) {
  return path.reduce((element, index) => element && childrenOf(element)[index], document.documentElement);
}

export function pathOf(element) {
  const parent = element.parentElement ?? element.getRootNode().host;
  return parent ? [...pathOf(parent), Array.prototype.indexOf.call(childrenOf(parent), element)] : [];
}
