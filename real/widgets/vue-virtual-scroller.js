import {createApp, h} from 'vue';
import {RecycleScroller} from 'vue-virtual-scroller';
import 'vue-virtual-scroller/index.css';
import {books, openBook, widget} from './shared/site.js';

const items = await books();
const row = ({item}) => h('div', {class: 'title', style: 'height: 50px', onClick: () => openBook(item.id)}, item.title);
createApp(() => h(RecycleScroller, {items, itemSize: 50, style: 'height: 300px'}, row)).mount(widget);
