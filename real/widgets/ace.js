import ace from 'ace-builds';
import {say, widget} from './shared/site.js';

widget.style.height = '300px';
const editor = ace.edit(widget, {value: 'old();\n'.repeat(500)});
editor.on('change', () => say(JSON.stringify(editor.getValue())));
