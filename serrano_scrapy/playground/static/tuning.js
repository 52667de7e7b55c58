// The Tune button: `scrapy wrappers tune` on the editor's script.

import {call} from './api.js';
import {dismiss, tell} from './dialog.js';
import {button, make} from './dom.js';

export async function tune(asked, adopt) {
  tell([make('p', {}, 'Trying cheaper scripts on a sample of the site…')]);
  const {text, report} = await call('tune', asked).finally(dismiss);
  const use = button('Use it', () => {
    dismiss();
    adopt(text);
  }, {className: 'primary'});
  tell([make('pre', {}, report)], ...text === asked.text ? [] : [use]);
}
