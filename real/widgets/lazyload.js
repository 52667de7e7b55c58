import LazyLoad from 'vanilla-lazyload';
import {add, books} from './shared/site.js';

for (const book of await books()) add('img', {className: 'lazy', style: 'display: block; height: 300px; width: 200px'}).dataset.src = `/cover?id=${book.id}`;
new LazyLoad();
