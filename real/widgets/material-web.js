import '@material/web/textfield/outlined-text-field.js';
import {add, say} from './shared/site.js';

const field = add('md-outlined-text-field', {type: 'textarea', value: 'old', onchange: () => say(JSON.stringify(field.value))});
