import '@lit-labs/virtualizer';
import {html} from 'lit';
import {add, books, openBook} from './shared/site.js';

const renderItem = book => html`<div class="title" style="height: 120px" @click=${() => openBook(book.id)}>${book.title}</div>`;
add('lit-virtualizer', {scroller: true, style: 'height: 300px', items: await books(), renderItem});
