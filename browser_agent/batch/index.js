// Draws the rows a few hundred at a time, so that 100,000 open as quickly as ten. All text goes in as text nodes.
const AT_ONCE = 200;
const { element, badge } = Steps;
const [list, more, data] = ['rows', 'more', 'data'].map(id => document.getElementById(id));
const rows = JSON.parse(data.textContent);
const filters = [...document.querySelectorAll('nav button')];
let shown = rows;

function item([id, status, said, values, task, figures, report]) {
  const link = report && Object.assign(element('a', '', 'Report'), { href: `./${encodeURI(report)}` });
  const name = Object.assign(element('span', 'id', id), { title: id });
  const line = (className, text) => text && Object.assign(element('p', className, text), { title: text });
  return element('li', '',
    element('header', '', name, badge(status), link, element('span', 'muted', figures)),
    element('div', '', line('text', said), line('', values), line('muted task', task)));
}

more.onclick = () => {
  list.append(...shown.slice(list.children.length, list.children.length + AT_ONCE).map(item));
  more.hidden = list.children.length >= shown.length;
};
for (const filter of filters) {
  filter.onclick = () => {
    for (const each of filters) each.ariaPressed = each === filter;
    shown = rows.filter(([, status]) => !filter.value || status === filter.value);
    list.replaceChildren();
    more.onclick();
  };
}
filters[0].click();
