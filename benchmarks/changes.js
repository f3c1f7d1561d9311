// Changes a fixture-site page as a redesign or a bug would, and logs what each real input reaches.
({ names, seed, item }) => addEventListener('DOMContentLoaded', () => {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const all = selector => [...document.querySelectorAll(selector)];
  const rows = () => all('article, tbody tr');
  const titleOf = row => row.querySelector('h3, th, td').textContent.trim();
  const own = () => rows().find(row => titleOf(row) === item);
  const button = () => own() && [...own().querySelectorAll('button')].find(each => /Add to cart|Restock/.test(each.textContent));
  const rename = (row, name) => {
    const title = row.querySelector('h3, th, td');
    (title.querySelector('a') ?? title).textContent = name;
  };
  const decoy = (row, name) => {
    const copy = row.cloneNode(true);
    rename(copy, name);
    row.before(copy);
  };
  const add = (tag, text, style = '') => Object.assign(document.createElement(tag), { textContent: text, style });

  // What each control was before any change. A copy or a new element is in no entry.
  const truth = new WeakMap(all('a, button, input, select, textarea').map(element => {
    const row = element.closest('article, tbody tr');
    return [element, `${row ? titleOf(row) : ''}/${element.name && !row ? element.name : element.textContent.trim().replace(/ \(\d+\)/, '')}`];
  }));
  for (const type of ['pointerdown', 'input']) {
    addEventListener(type, event => {
      const control = event.target.closest('a, button, input, select, textarea') ?? event.target.closest('label')?.control;
      console.log(`reached ${truth.get(control) ?? 'something new'}`);
    }, true);
  }

  const changes = {
    'reorder rows': () => rows().sort(() => random() - 0.5).forEach(row => row.parentElement.append(row)),
    'insert rows': () => own() && ['Deluxe', 'Mini'].forEach(word => decoy(own(), random() < 0.5 ? `${item} ${word}` : `${word} ${item}`)),
    'remove other rows': () => own() && rows().filter(row => row !== own() && random() < 0.8).forEach(row => row.remove()),
    'new classes and ids': () => all('body *').forEach(element => {
      element.classList.add(`css-${random().toString(36).slice(2, 8)}`);
      element.id ||= `:r${Math.floor(random() * 1e6)}:`;
    }),
    'wrappers': () => all('main button, main input, h3').forEach(element => {
      const wrapper = add(random() < 0.5 ? 'div' : 'span', '');
      element.replaceWith(wrapper);
      wrapper.append(element);
    }),
    'below the fold': () => document.querySelector('main').prepend(add('div', '', `height:${800 + random() * 2000}px`)),
    'restyle': () => document.head.append(add('style', `body{font:${13 + random() * 8}px serif} button,a{text-transform:uppercase}`)),
    'late content': () => {
      const main = document.querySelector('main');
      main.style.display = 'none';
      const timer = setInterval(() => { main.style.display = ''; clearInterval(timer); }, 100 + random() * 300);
    },
    'new prices and dates': () => rows().forEach(row => {
      for (const cell of row.querySelectorAll('*')) {
        if (!cell.firstElementChild && /^\$/.test(cell.textContent)) cell.textContent = `$${(random() * 90).toFixed(2)}`;
      }
      row.lastElementChild.append(add('small', ` 2031-0${1 + Math.floor(random() * 9)}-14`));
    }),
    'promotion and clock': () => {
      const clock = add('p', '');
      setInterval(() => { clock.textContent = `Sale ends at ${new Date().toISOString().slice(11, 19)}`; }, 100);
      document.querySelector('main').prepend(add('h2', 'Winter sale'), add('button', 'Add gift to cart'), clock);
    },
    'reverse the menu': () => all('nav a').reverse().forEach(link => link.parentElement.append(link)),

    'row removed': () => own()?.remove(),
    'row renamed': () => {
      if (!own()) return;
      truth.delete(button());
      rename(own(), `${item} ${random() < 0.5 ? 'Lid' : 'II'}`);
    },
    'row duplicated': () => own() && decoy(own(), item),
    'button removed': () => button()?.remove(),
    'button relabelled': () => {
      truth.delete(button()); // it is another control now
      button()?.append(random() < 0.5 ? ' and pay' : ' all');
    },
    'button disabled': () => button()?.setAttribute('disabled', ''),
    'button dead': () => button()?.addEventListener('click', event => { event.preventDefault(); event.stopImmediatePropagation(); }, true),
    'covered': () => own() && document.body.append(add('div', 'Subscribe', 'position:fixed;inset:0;z-index:99;background:#0008')),
  };
  for (const name of names) changes[name]();
})
