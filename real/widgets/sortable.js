import Sortable from 'sortablejs';
import {add, say, widget} from './shared/site.js';

for (const textContent of 'abcd') add('div', {textContent, style: 'height: 50px'});
new Sortable(widget, {animation: 150, onEnd: () => say(widget.textContent)});
