import Quill from 'quill';
import 'quill/dist/quill.snow.css';
import {add, say} from './shared/site.js';

const quill = new Quill(add('div', {innerHTML: '<h1>Old</h1><p>words</p>'}), {theme: 'snow'});
quill.on('text-change', () => say(JSON.stringify(quill.getText().trim())));
