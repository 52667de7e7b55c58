// The one modal dialog.

import {$, button, make} from './dom.js';

const dialog = /** @type {HTMLDialogElement} */ ($('dialog'));

export function tell(parts, ...buttons) {
  dialog.replaceChildren(...parts, make('footer', {}, button(buttons.length ? 'Cancel' : 'Close', dismiss), ...buttons));
  if (!dialog.open) dialog.showModal();
}

export const dismiss = () => dialog.close();
