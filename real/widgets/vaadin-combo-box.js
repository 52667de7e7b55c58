import '@vaadin/combo-box';
import {add, openBook, options} from './shared/site.js';

const box = add('vaadin-combo-box', {items: await options()});
box.onchange = () => openBook(box.value);
