import {editor} from 'monaco-editor';
import {say, widget} from './shared/site.js';

widget.style.height = '300px';
const monaco = editor.create(widget, {value: 'old();\n'.repeat(500), language: 'python'});
monaco.onDidChangeModelContent(() => say(JSON.stringify(monaco.getValue())));
