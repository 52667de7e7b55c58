import {ElSelectV2} from 'element-plus';
import 'element-plus/dist/index.css';
import {createApp, h} from 'vue';
import {openBook, options, widget} from './shared/site.js';

const all = await options();
createApp(() => h(ElSelectV2, {options: all, onChange: openBook})).mount(widget);
