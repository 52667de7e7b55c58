import TomSelect from 'tom-select';
import 'tom-select/dist/css/tom-select.css';
import {add, openBook, options} from './shared/site.js';

new TomSelect(add('select'), {options: await options(), labelField: 'label', searchField: 'label', onChange: openBook});
