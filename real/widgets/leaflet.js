import {divIcon, map, marker} from 'leaflet';
import 'leaflet/dist/leaflet.css';
import {books, openBook, widget} from './shared/site.js';

widget.style.height = '300px';
const view = map(widget, {center: [0, 0], zoom: 4});
// Neighbours cover each other, and the last ones lie outside the map.
for (const {id} of await books()) marker([id * id / 60, id / 4], {icon: divIcon()}).addTo(view).on('click', () => openBook(id));
