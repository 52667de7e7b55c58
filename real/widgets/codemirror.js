import {javascript} from '@codemirror/lang-javascript';
import {basicSetup, EditorView} from 'codemirror';
import {say, widget} from './shared/site.js';

const report = EditorView.updateListener.of(({state}) => say(JSON.stringify(state.doc.toString())));
new EditorView({parent: widget, doc: 'old();\n'.repeat(500), extensions: [basicSetup, javascript(), report]});
