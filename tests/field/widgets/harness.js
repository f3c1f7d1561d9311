// Each page keeps what its library reports in `held`, and its Save button copies that to `saved`.
export const held = (window.held = {});
export const keep = name => value => { held[name] = value; };
export const save = () => { window.saved = JSON.parse(JSON.stringify(window.state?.() ?? held)); };
export const CITIES = ['Bern', 'Berlin', 'New York', 'York', 'Oslo', 'São Paulo'];
export const MANY = Array.from({ length: 300 }, (_, index) => `Part ${index + 1}`);
export const options = labels => labels.map(label => ({ label, value: label }));
export const root = document.getElementById('root');
export const load = src => new Promise(onload => document.head.append(Object.assign(document.createElement('script'), { src, onload })));
export function show(html) {
  root.innerHTML = `${html}<p><button id=save>Save</button>`;
  document.getElementById('save').onclick = save;
}
