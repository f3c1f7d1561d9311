// What CDP would tell, for an engine without it: a navigation or a tab that is about to start, a dialog that was
// answered, and what a request carries. `channel` names the function that reaches the operator.
channel => {
  const key = Symbol.for('browser-agent notices');
  if (key in window) return void window[key].add(channel);
  const channels = new Set([channel]);
  Object.defineProperty(window, key, { value: channels });
  const tell = (...notice) => channels.forEach(name => window[name]?.(...notice)?.catch(() => {}));
  const listen = (type, listener) => addEventListener(type, listener, true);
  const before = (owner, name, hook) => {
    owner[name] = new Proxy(owner[name], {
      apply(original, self, parameters) {
        try { hook(self, ...parameters); } catch { /* the page's own call will say what is wrong */ }
        return Reflect.apply(original, self, parameters);
      },
    });
  };

  for (const name of ['alert', 'confirm', 'prompt']) {
    window[name] = new Proxy(window[name], {
      apply(original, self, parameters) {
        const answer = Reflect.apply(original, self, parameters);
        tell('answered', String(parameters[0] ?? ''));
        return answer;
      },
    });
  }

  const usedNames = new Set();
  function opens(target) {
    const isKnown = !target || /^_(self|top|parent)$/i.test(target) || usedNames.has(target) || target === window.name;
    if (isKnown || document.getElementsByName(target).length) return;
    if (target.toLowerCase() !== '_blank') usedNames.add(target);
    tell('tab');
  }
  const baseTarget = () => document.querySelector('base[target]')?.target;

  function carries(address, body) {
    const url = new URL(address, document.baseURI).href.split('#')[0];
    if (typeof body === 'string') tell('body', url, body);
    else if (body instanceof Blob) body.text().then(text => tell('body', url, text));
    else if (body instanceof FormData || body instanceof URLSearchParams) {
      tell('body', url, [...body.values()].filter(value => typeof value === 'string'));
    }
  }

  if (window === top) {
    window.navigation?.addEventListener('navigate', ({ destination }) => {
      if (!destination.sameDocument && destination.url.startsWith('http')) tell('navigation');
    });
    if (!window.navigation) listen('beforeunload', () => tell('navigation'));
    listen('pageshow', event => event.persisted && tell('restored'));
  }

  before(window, 'open', (_, url, target) => opens(target || '_blank'));
  // With three parameters it opens a window too, and it is what `open` means in an `onclick` attribute.
  before(Document.prototype, 'open', (_, ...parameters) => parameters.length > 2 && opens(parameters[1] || '_blank'));
  listen('click', event => {
    const link = event.composedPath().find(node => node.matches?.('a[href], area[href]'));
    const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!link || !/^(http|blob)/.test(link.href) || link.hasAttribute('download')) return;
    // The last to hear of it, when the page has had its say.
    addEventListener('click', () => event.defaultPrevented || opens(elsewhere ? '_blank' : link.target || baseTarget()), { once: true });
  });
  listen('auxclick', event => event.button === 1 && event.composedPath().some(node => node.matches?.('a[href^=http], a[href^="/"]')) && opens('_blank'));

  // `formdata` also fires for `new FormData(form)`, which sends nothing.
  let [isAsked, submitter] = [false, null];
  window.FormData = new Proxy(FormData, {
    construct(...parameters) {
      isAsked = true;
      try { return Reflect.construct(...parameters); } finally { isAsked = false; }
    },
  });
  listen('submit', event => { submitter = event.submitter; });
  listen('formdata', ({ target: form, formData }) => {
    if (isAsked) return;
    const setting = name => (submitter?.form === form ? submitter.getAttribute(`form${name}`) : null) ?? form.getAttribute(name) ?? '';
    if (setting('method').toLowerCase() === 'dialog') return;
    tell('form');
    carries(setting('action') || location.href, formData);
    opens(setting('target') || baseTarget());
  });

  const addresses = new WeakMap();
  before(XMLHttpRequest.prototype, 'open', (request, _, url) => addresses.set(request, url));
  before(XMLHttpRequest.prototype, 'send', (request, body) => carries(addresses.get(request), body));
  before(window, 'fetch', (_, input, init) => {
    if (!(input instanceof Request)) return carries(input, init?.body);
    if (init?.body) return carries(input.url, init.body);
    const isForm = /multipart/.test(input.headers.get('content-type'));
    if (input.method !== 'GET') input.clone()[isForm ? 'formData' : 'text']().then(body => carries(input.url, body), () => {});
  });
}
