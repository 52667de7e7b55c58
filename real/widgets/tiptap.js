import {Editor} from '@tiptap/core';
import StarterKit from '@tiptap/starter-kit';
import {say, widget} from './shared/site.js';

const onUpdate = ({editor}) => say(JSON.stringify(editor.getText({blockSeparator: '\n'}).trim()));
new Editor({element: widget, extensions: [StarterKit], content: '<h1>Old</h1><p>words</p>', onUpdate});
