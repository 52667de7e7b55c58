import {create} from 'nouislider';
import 'nouislider/dist/nouislider.css';
import {add, say} from './shared/site.js';

const slider = create(add('div', {style: 'width: 500px; margin: 50px'}), {start: 20, step: 10, range: {min: 0, max: 100}});
slider.on('change', ([value]) => say(Number(value)));
