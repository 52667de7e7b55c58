import {create} from 'filepond';
import 'filepond/dist/filepond.css';
import {add, say} from './shared/site.js';

create(add('input', {type: 'file'}), {server: '/upload', onprocessfile: (_, file) => say(file.serverId)});
