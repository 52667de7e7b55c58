import {Grid} from 'gridjs';
import {books, widget} from './shared/site.js';

new Grid({columns: ['Title', 'Genre'], data: await books(), pagination: {limit: 3}}).render(widget);
