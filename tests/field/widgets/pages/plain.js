// Libraries that dress up a native field: Select2, Choices, Tom Select, Tagify and flatpickr; noUiSlider and SortableJS.
import Tagify from '@yaireo/tagify';
import '@yaireo/tagify/dist/tagify.css';
import Choices from 'choices.js';
import 'choices.js/public/assets/styles/choices.css';
import flatpickr from 'flatpickr';
import 'flatpickr/dist/flatpickr.css';
import $ from 'jquery';
import noUiSlider from 'nouislider';
import 'nouislider/dist/nouislider.css';
import select2 from 'select2';
import 'select2/dist/css/select2.css';
import Sortable from 'sortablejs';
import TomSelect from 'tom-select';
import 'tom-select/dist/css/tom-select.default.css';
import { CITIES, root, show } from '../harness.js';

const entries = CITIES.map(city => `<option>${city}`).join('');
const field = (name, html) => `<div style="margin:8px 0"><label for=${name}>${name}</label> ${html.replace(/^<\w+/, `$& id=${name}`)}</div>`;
const list = (name, more = '') => field(name, `<select style="width:300px" ${more}>${more ? '' : '<option>'}${entries}</select>`);
root.style.width = '500px';
show([
  field('Owner', '<select style="width:300px"></select>'), list('Stops', 'multiple'), list('City'), list('Visited', 'multiple'),
  list('Port'), list('Route', 'multiple'), field('Tags', '<input>'), field('Arrival', '<input value=2025-06-10>'), field('Departure', '<input>'),
  '<p>Volume</p><div id=Volume></div><ul id=order>', ...['Apple', 'Banana', 'Cherry', 'Damson'].map(name => `<li style="padding:8px">${name}`), '</ul>',
].join(''));

select2(window, $);
const search = ({ data }, done) => setTimeout(() => done({ results: ['Adam', 'Ada'].filter(name => name.includes(data.term)).map(text => ({ id: text, text })) }), 200);
$(Owner).select2({ minimumInputLength: 2, placeholder: 'Find a person', ajax: { delay: 250, transport: (...given) => void search(...given) } });
$(Stops).select2();
new Choices(City);
new Choices(Visited, { removeItemButton: true });
new TomSelect(Port);
new TomSelect(Route);
const tags = new Tagify(Tags);
flatpickr(Arrival);
flatpickr(Departure, { altInput: true, allowInput: true, altFormat: 'F j, Y' });
noUiSlider.create(Volume, { start: 20, step: 1, range: { min: 0, max: 500 } });
Sortable.create(order, { animation: 150 });

const chosen = select => [...select.selectedOptions].map(option => option.value);
window.state = () => ({
  Owner: Owner.value, Stops: chosen(Stops), City: City.value, Visited: chosen(Visited), Port: Port.value, Route: chosen(Route),
  Tags: tags.value.map(tag => tag.value), Arrival: Arrival.value, Departure: Departure.value, Volume: +Volume.noUiSlider.get(),
  order: [...order.children].map(item => item.textContent).join(' '),
});
