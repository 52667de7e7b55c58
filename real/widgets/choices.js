import Choices from 'choices.js';
import 'choices.js/public/assets/styles/choices.css';
import {add, openBook, options} from './shared/site.js';

const select = add('select', {onchange: () => openBook(select.value)});
new Choices(select, {choices: [{value: '', label: 'Choose', placeholder: true, selected: true}, ...await options()]});
